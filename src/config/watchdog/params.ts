// A watchdog's `params`.
import type { WatchdogSpec } from "../../protocol/inputs.js";
import { duration, parseNumber } from "../../text/value-codecs.js";
import { normalizeName, nearest } from "../../text/names.js";
import { quote } from "../../text/format.js";
import { isReserved } from "../../watchdog/rules/to-cel.js";
import { kebab } from "../common-fields.js";
import type { Problems } from "../files/problems.js";
import { closest, find, keyOf, toPlain, type Mapping, type Tree } from "../files/tree.js";

export type Params = WatchdogSpec["params"];

/** Converts names to snake_case for expressions, and durations to seconds. */
export function readParams(written: Partial<Params>, root: Mapping, problems: Problems): Params {
  const params = Object.entries(written).flatMap(([key, value = 0]): [string, Params[string]][] => {
    const at = closest(root, "params", key);
    const name = kebab(key).replaceAll("-", "_");
    if (/^[a-z][a-z0-9_]*$/.test(name) && !isReserved(name)) {
      return [[name, typeof value === "string" ? readTextParam(value, at, problems) : value]];
    }
    problems.addAtKey(at, `an expression cannot name the param ${quote(key)}; give it a name such as loop_ratio`);
    return [];
  });
  return Object.fromEntries(params);
}

/** Refuses a bare 5 that overrides `6m`, since it could mean minutes. A name that ends in `_s` states its unit. */
export function checkUnits(stages: Mapping[], problems: Problems): void {
  const durations = new Set(durationParams(stages));
  for (const at of paramsIn(stages.at(-1))) {
    if (at.kind !== "scalar" || !parseNumber(at.text.trim()) || kebab(keyOf(at)).endsWith("-s")) continue;
    const [issue] = duration.safeParse(at.text).error?.issues ?? [];
    if (issue && durations.has(normalizeName(keyOf(at)))) problems.add(at, `takes a duration, and ${issue.message}`);
  }
}

/** The normalized names of the params that any of these maps gives as a duration. */
export function durationParams(maps: Mapping[]): string[] {
  return maps.flatMap(paramsIn).filter(isDuration).map(keyOf).map(normalizeName);
}

function paramsIn(map: Mapping | undefined): Tree[] {
  const params = find(map, "params");
  return params?.kind === "map" ? [...params.entries.values()] : [];
}

function isDuration(tree: Tree): boolean {
  return tree.kind === "scalar" && parseNumber(tree.text.trim()) === undefined && duration.safeParse(tree.text).success;
}

function readTextParam(text: string, at: Tree, problems: Problems): number | string {
  const asDuration = duration.safeParse(text);
  const number = parseNumber(text.trim()) ?? asDuration.data;
  if (number !== undefined) return number;
  if (/^\s*[\d.]+\s*%\s*$/.test(text)) {
    problems.add(at, `${quote(text)} could be a percentage or a share; write the number as its signal has it`);
    return 0;
  }
  if (/^\s*(\d+,\d+\s*[a-z]{0,7}|\d+\s*[hm]\s*\d+)\s*$/i.test(text)) {
    problems.add(at, asDuration.error?.issues[0]?.message ?? "is not a number");
    return 0;
  }
  return text;
}

/**
 * The params in use. An unused param is an error, unless its own file used it and a later file removed
 * that rule. `stages` is the watchdog after each file, and last after `--set`.
 */
export function usedParams(params: Params, used: Set<string>, stages: Mapping[], problems: Problems): Params {
  const root = stages.at(-1);
  const words = new Map(stages.map((stage) => [stage, wordsIn(stage)]));
  for (const name of Object.keys(params).filter((each) => !used.has(each))) {
    const at = find(root, "params", name);
    const stage = stages.find((each) => find(each, "params", name) === at);
    if (!at || !stage) continue;
    // An expression that did not compile may have been about to use it.
    const mayHaveBeenUsed = stage !== root || problems.count > 0;
    if (mayHaveBeenUsed && words.get(stage)?.has(normalizeName(name))) continue;
    const other = nearest(name, [...used]);
    const advice = other ? `did you mean ${quote(other)}?` : "use it in a rule, or remove it";
    problems.addAtKey(at, `nothing uses the param ${quote(name)}; ${advice}`);
  }
  return Object.fromEntries(Object.entries(params).filter(([name]) => used.has(name)));
}

function wordsIn(stage: Mapping): Set<string> {
  const words = new Set<string>();
  const sections = ["rules", "detectors"].flatMap((key) => find(stage, key) ?? []).map(toPlain);
  JSON.stringify(sections, (_key, value: unknown) => {
    if (typeof value === "string")
      for (const word of value.match(/(?<=^\$).*|\w+/g) ?? []) words.add(normalizeName(word));
    return value;
  });
  return words;
}
