// `tripwires` in a watchdog or a fleet, and the call patterns that scenarios have too.
import { z } from "zod";
import { messageOf } from "../../protocol/errors.js";
import { re2Regex } from "../../text/patterns.js";
import { ACCESSES } from "../../protocol/tripwires.js";
import { BUILT_IN_TRIPWIRES } from "../../watchdog/tripwires/built-in-tripwires.js";
import type { CallPattern, TripwireSpec, TripwireSpecs } from "../../protocol/tripwires.js";
import { parseBoolean } from "../../text/value-codecs.js";
import { canonical, normalizeName, suggest } from "../../text/names.js";
import { quote } from "../../text/format.js";
import { check, reportMissingBrackets, type Draft } from "../files/check-schema.js";
import { kebab } from "../common-fields.js";
import { LIMITS } from "../../protocol/limits.js";
import type { Problems } from "../files/problems.js";
import { closest, emptyMap, find, isNull, keyOf, type Mapping, type Tree, withEntry } from "../files/tree.js";
import { BUILT_INS, type callSchema, tripwireSchema } from "./schema.js";

const FLEET_RULES = ["defences", "tripwires", "rules"];

const isOn = (tree: Tree): boolean => tree.kind === "scalar" && parseBoolean(tree.text) === true;
const isOff = (tree: Tree): boolean => tree.kind === "scalar" && parseBoolean(tree.text) === false;

/** Expands the tripwires at a path into a map by name, so that a file that extends this one can merge with them. */
export function expandTripwires(root: Mapping, [key, ...rest]: string[], problems: Problems): Mapping {
  const tree = key === undefined ? undefined : find(root, key);
  if (tree === undefined) return root;
  if (rest.length === 0) return withEntry(root, asMap(tree, problems));
  return tree.kind === "map" ? withEntry(root, expandTripwires(tree, rest, problems)) : root;
}

/** Like `expandTripwires`. The defence's `true` stands for the built-ins too. */
export function expandFleetTripwires(root: Mapping, problems: Problems): Mapping {
  const [defences, defence] = [find(root, "defences"), find(root, "defences", "tripwires")];
  let fleet = root;
  if (defences?.kind === "map" && defence && isOn(defence)) {
    const keys = ["enabled", "rules"].map((key) => ({ ...defence, path: [...defence.path, key] }));
    fleet = withEntry(root, withEntry(defences, keys.reduce(withEntry, emptyMap(defence))));
  }
  return expandTripwires(fleet, FLEET_RULES, problems);
}

export function readFleetTripwires(root: Mapping, problems: Problems): TripwireSpecs {
  const written = find(root, ...FLEET_RULES);
  return written ? (readTripwires(written, problems) ?? {}) : BUILT_IN_TRIPWIRES;
}

function asMap(tree: Tree, problems: Problems): Mapping {
  if (tree.kind === "map") {
    const entries = [...tree.entries].map(([id, entry]) => [id, isOn(entry) ? emptyMap(entry) : entry] as const);
    return { ...tree, entries: new Map(entries) };
  }
  const map: Mapping = { ...emptyMap(tree), replaces: !isOn(tree) };
  const add = (name: string, { place }: Tree): unknown =>
    map.entries.set(normalizeName(name), emptyMap({ path: [...tree.path, name], place }));
  if (isOn(tree)) for (const name of BUILT_INS) add(name, tree);
  if (isOn(tree) || isOff(tree) || (tree.kind === "scalar" && reportMissingBrackets(tree, problems))) return map;
  for (const item of tree.kind === "list" ? tree.items : [tree]) {
    if (item.kind === "scalar" && !isNull(item)) add(item.text.trim(), item);
    else problems.add(item, "must be a built-in tripwire's name; for your own, write tripwires as a map by name");
  }
  return map;
}

/** Undefined when there are none. */
export function readTripwires(written: Tree | undefined, problems: Problems): TripwireSpecs | undefined {
  if (written === undefined) return undefined;
  const map = asMap(written, problems);
  if (map.entries.size > LIMITS.tripwires)
    return void problems.add(map, `may have at most ${LIMITS.tripwires} entries`);
  map.entries = new Map([...map.entries].filter(([, entry]) => !isOff(entry)));
  const drafts = check(z.record(z.string(), tripwireSchema), map, problems) ?? {};
  const specs = Object.entries(drafts).flatMap(([name, draft]) => {
    const tree = map.entries.get(normalizeName(name)) ?? map;
    if (!/^[\p{L}\d][\p{L}\d .-]{0,99}$/u.test(kebab(name))) {
      problems.addAtKey(tree, `${quote(name)} cannot name a tripwire; use up to 100 letters, digits and -`);
    }
    const spec = draft && readTripwire(draft, tree, problems, name);
    return spec ? [[canonical(name, BUILT_INS) ?? kebab(name), spec] as const] : [];
  });
  return specs.length > 0 ? Object.fromEntries(specs) : undefined;
}

export function readTripwire(
  draft: Draft<z.output<typeof tripwireSchema>>,
  tree: Tree,
  problems: Problems,
  name?: string,
): TripwireSpec | undefined {
  const builtIn = draft.built_in ?? canonical(name ?? "", BUILT_INS);
  const spec: Partial<TripwireSpec> = { ...(builtIn && BUILT_IN_TRIPWIRES[builtIn]) };
  for (const key of ["call", "except", "unless_earlier"] as const) {
    const given = draft[key];
    if (given) spec[key] = readPattern(given, closest(tree, key), problems);
  }
  if (draft.diagnosis !== undefined) spec.diagnosis = kebab(draft.diagnosis);
  const { call, unless_earlier } = spec;
  if (call === undefined) {
    const keys = tree.kind === "map" ? [...tree.entries.values()].map(keyOf) : [];
    const alreadyReported =
      (tree.kind === "scalar" && !isNull(tree)) || keys.some((key) => canonical(key, ["call", "built_in"]));
    const orBuiltIn = `for a built-in, ${suggest(name ?? "", BUILT_INS)}`;
    if (!alreadyReported) problems.add(tree, `lacks call, which says what trips it; add that, or ${orBuiltIn}`);
    return undefined;
  }
  const namesFiles = (pattern: CallPattern): boolean => ACCESSES.some((access) => pattern[access]);
  if (unless_earlier?.same_path === true && !(namesFiles(call) && namesFiles(unless_earlier))) {
    const message = "needs reads, writes or deletes in both call and unless_earlier; add them, or remove it";
    problems.add(closest(tree, "unless_earlier", "same_path"), message);
  }
  return { ...spec, call };
}

export function readPattern(draft: Draft<z.output<typeof callSchema>>, tree: Tree, problems: Problems): CallPattern {
  const pattern = draft as CallPattern;
  if (tree.kind === "map" ? tree.entries.size === 0 && !tree.shorthand : isNull(tree)) {
    problems.add(tree, 'is empty; give a key such as tool, command or deletes, or write "*" for any call');
  }
  draft.tool?.forEach((tool = "", position) => {
    if (!/[\s()]/.test(tool)) return;
    problems.add(
      closest(tree, "tool", position),
      `${quote(tool)} is no tool's name; for a shell, write { command: … }`,
    );
  });
  try {
    if (pattern.regex !== undefined) re2Regex(pattern.regex);
  } catch (error) {
    problems.add(closest(tree, "regex"), `${messageOf(error)}; RE2 has no lookaround and no backreference`);
  }
  const command = draft.command?.map((words = "", position) => {
    if (/&&|\|\||\s\|\s/.test(words)) {
      problems.add(
        closest(tree, "command", position),
        "is matched against one command at a time; name one, or use regex",
      );
    }
    return words.replace(/\s+/g, " ");
  });
  return { ...pattern, ...(command && { command }) };
}
