// Checks one file by itself, after working out whether it is a scenario, a fleet or a watchdog.
import { basename } from "node:path";
import { InputError } from "../../protocol/errors.js";
import { canonical, nearest } from "../../text/names.js";
import {
  fileAt,
  findBuiltIn,
  isModule,
  KINDS,
  open,
  readMap,
  type InputFile,
  type FileKind,
  type OpenFile,
} from "../../config/files/open.js";
import { buildFleet } from "../../config/fleet/fleet.js";
import { kindByKeys } from "../../config/file-kinds.js";
import { loadExtendsChain } from "../../config/files/extends.js";
import { expandHome } from "../../text/home-path.js";
import { Problems } from "../../config/files/problems.js";
import { buildScenario } from "../../config/scenario/scenario.js";
import { find, keyOf, type Mapping } from "../../config/files/tree.js";
import { buildWatchdog } from "../../config/watchdog/watchdog.js";

export interface FileCheck {
  file: string;
  /** Null when the file could not be read far enough to tell. */
  kind: FileKind | null;
  valid: boolean;
  /** What a valid file holds, in a few words. */
  summary?: string;
  problems: string[];
}

/** `reference` is a path or a built-in's name. Nothing is run, not even a detector's module. */
export function checkFile(reference: string): FileCheck {
  const problems = new Problems();
  let kind: FileKind | null = null;
  try {
    const top = openAny(reference, problems);
    kind = top?.kind ?? null;
    const summary = problems.orThrow(top && summarise(top.kind, top, problems));
    return { file: reference, kind, valid: true, summary, problems: [] };
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    return { file: reference, kind, valid: false, problems: error.message.split("\n") };
  }
}

function openAny(reference: string, problems: Problems): (OpenFile & { kind: FileKind }) | undefined {
  const builtIn = findBuiltIn(reference, KINDS);
  if (builtIn) return builtIn;
  const file = fileAt(expandHome(reference), reference);
  if (isModule(file)) {
    const top = open("watchdog", reference, problems);
    return top && { ...top, kind: "watchdog" };
  }
  const map = readMap(file, problems);
  if (!map) return undefined;
  return {
    file,
    map,
    kind:
      kindFromKeys(map, canonical) ??
      kindFromExtends(file, map) ??
      kindFromKeys(map, nearest) ??
      kindFromFolder(file, map),
  };
}

function kindFromKeys(map: Mapping, match: typeof canonical): FileKind | undefined {
  const written = [...map.entries.values()].map(keyOf).filter((key) => !canonical(key, ["extends"]));
  return kindByKeys(written, match);
}

function kindFromExtends(file: InputFile, map: Mapping): FileKind | undefined {
  if (!find(map, "extends")) return undefined;
  for (const kind of ["fleet", "watchdog"] as const) {
    const { layers } = loadExtendsChain(kind, { file, map }, new Problems());
    if (layers.some((layer) => layer.file?.origin.kind === "built-in" || kindFromKeys(layer.map, canonical) === kind))
      return kind;
  }
  return undefined;
}

/** A file with no more than a description is valid as any kind. */
function kindFromFolder(file: InputFile, map: Mapping): FileKind {
  const possible: readonly FileKind[] = find(map, "extends") ? ["watchdog", "fleet"] : KINDS;
  return possible.find((kind) => basename(file.origin.folder) === `${kind}s`) ?? possible[0] ?? "scenario";
}

function summarise(kind: FileKind, top: OpenFile, problems: Problems): string {
  const count = (things: object | undefined, noun: string): string => {
    const { length } = Object.keys(things ?? {});
    return `${length} ${noun}${length === 1 ? "" : "s"}`;
  };
  if (kind === "fleet") return count(buildFleet(top, top.file.name, [], problems).spec?.agents, "agent");
  if (kind === "watchdog") {
    const watchdog = buildWatchdog(top, [], problems)?.watchdog;
    const tripwires = watchdog?.tripwires ? `, ${count(watchdog.tripwires, "tripwire")}` : "";
    return `${count(watchdog?.rules, "rule")}${tripwires} and ${count(watchdog?.detectors, "detector")}`;
  }
  const { scenario, fleet } = buildScenario(top, { overrides: { scenario: [], fleet: [] } }, problems);
  return `${count(scenario.faults, "fault")} and ${count(fleet?.agents, "agent")}`;
}
