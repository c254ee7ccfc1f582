// What the key `fault` of each entry stands for: a built-in, a fault file, or a fault that is written in place.
import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { faults } from "../../faults/index.js";
import type { FaultDefinition } from "../../protocol/own-fault.js";
import { quote } from "../../text/format.js";
import { canonical, normalizeName, suggest } from "../../text/names.js";
import { openAs } from "../file-kinds.js";
import { merge } from "../files/extends.js";
import { EXTENSIONS, withoutHeader } from "../files/open.js";
import { formatLocation, type Problems } from "../files/problems.js";
import { find, isNull, type Mapping, type Scalar, type SourceLocation, type Tree } from "../files/tree.js";
import { readDefinition } from "./definition.js";

export interface ResolvedFault {
  /** Its name. Absent if that is wrong. */
  fault?: string;
  /** Of a team's own fault that has no problem. */
  definition?: FaultDefinition;
  /** The keys of a team's own fault. */
  map?: Mapping;
}

/** Resolves the entries of a list. A fault that one of them defines may be given by its name in the others. */
export function resolveFaults(
  list: Tree | undefined,
  problems: Problems,
  names: readonly string[] = Object.keys(faults),
  explainUnknown = (name: string): string => `${quote(name)} is unknown`,
): ResolvedFault[] {
  const values = (list?.kind === "list" ? list.items : list?.kind === "scalar" ? [list] : []).map(faultValueOf);
  const files = new Map<string, ResolvedFault>();
  const defined = values.map((value) => {
    if (value?.kind === "list") problems.add(value, "must be one fault's name, a path, or a map of a fault's keys");
    if (value?.kind === "map") return readKeys(value, problems);
    if (value?.kind !== "scalar" || canonical(value.text, names) || !isPath(value)) return undefined;
    const path = resolve(value.place.origin.folder, value.text.trim());
    if (!files.has(path)) files.set(path, readFaultFile(value.text.trim(), problems, value.place));
    return files.get(path);
  });
  const own = indexByName(defined, problems);
  const known = [...new Set([...names, ...[...own.values()].flatMap(({ fault }) => fault ?? [])])];
  return values.map((value, index) => {
    if (defined[index] || value?.kind !== "scalar") return defined[index] ?? {};
    const resolved = own.get(normalizeName(value.text)) ?? { fault: canonical(value.text, names) };
    // The name may be that of a file which could not be read.
    if (resolved.fault !== undefined || defined.some((other) => other && !other.fault)) return resolved;
    const name = value.text.trim();
    const extension = EXTENSIONS.find((each) => existsSync(resolve(value.place.origin.folder, name + each)));
    const advice = extension ? `did you mean ${quote(name + extension)}?` : suggest(name, known);
    problems.add(value, `${explainUnknown(name)}; ${advice}`);
    return {};
  });
}

/** `from` is the place that names the file, if a file or `--set` does. */
export function readFaultFile(path: string, problems: Problems, from?: SourceLocation): ResolvedFault {
  const opened = openAs("fault", path, problems, from);
  return opened ? define(opened.map, opened.file.name, problems) : {};
}

/** By normalized name. Two different faults of one name could not be told apart in a diagnosis. */
export function indexByName(
  all: readonly (ResolvedFault | undefined)[],
  problems: Problems,
): Map<string, ResolvedFault> {
  const byName = new Map<string, ResolvedFault>();
  for (const one of all) {
    if (one?.fault === undefined || one.map === undefined) continue;
    const first = byName.get(normalizeName(one.fault));
    if (first === undefined) byName.set(normalizeName(one.fault), one);
    if (!first?.map || !first.definition || !one.definition) continue;
    if (isDeepStrictEqual(first.definition, one.definition)) continue;
    const other = formatLocation((find(first.map, "name") ?? first.map).place);
    const message = `a different fault is named ${quote(one.fault)} too, at ${other}; rename one of them`;
    problems.add(find(one.map, "name") ?? one.map, message);
  }
  return byName;
}

/** An entry may be a name or a path alone. Where `--set` has added keys to that, it is kept as a `shorthand`. */
function faultValueOf(entry: Tree): Tree | undefined {
  const short = entry.kind === "scalar" ? entry : entry.kind === "map" ? entry.shorthand : undefined;
  const alone = short && !isNull(short) ? { ...short, path: [...entry.path, "fault"] } : undefined;
  const value = find(entry, "fault") ?? alone;
  return value?.kind === "map" && !value.shorthand && !find(value, "scope") ? { ...value, shorthand: alone } : value;
}

const isPath = ({ text }: Scalar): boolean => /[./\\]/.test(text);

/** The keys stand alone, or are those that `--set` changes in a fault file. */
function readKeys(written: Mapping, problems: Problems): ResolvedFault {
  const { shorthand } = written;
  if (shorthand === undefined) {
    const map = withoutHeader(written, problems);
    return map ? define(map, undefined, problems) : {};
  }
  if (!isPath(shorthand)) {
    const message = `${quote(shorthand.text)} is a name, and has no keys to set here`;
    problems.add(written, `${message}; set a built-in's options under with, and your own fault's where it is defined`);
    return {};
  }
  const opened = openAs("fault", shorthand.text.trim(), problems, shorthand.place);
  if (!opened) return {};
  const merged = merge(opened.map, { ...written, shorthand: undefined }, problems) as Mapping;
  return define({ ...opened.map, entries: merged.entries }, opened.file.name, problems);
}

function define(map: Mapping, fileName: string | undefined, problems: Problems): ResolvedFault {
  const { name, definition } = readDefinition(map, fileName, problems);
  return { fault: name, ...(definition && { definition }), map };
}
