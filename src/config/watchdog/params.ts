// A watchdog's `params`.
import type { WatchdogSpec } from "../../protocol/inputs.js";
import { duration, numberIn } from "../../text/values.js";
import { fold, nearest } from "../../text/names.js";
import { quote } from "../../text/format.js";
import { isReserved } from "../../watchdog/rules/to-cel.js";
import { kebab } from "../common-fields.js";
import type { Problems } from "../files/problems.js";
import { closest, find, keyOf, toPlain, type Mapping, type Tree } from "../files/tree.js";

export type Params = WatchdogSpec["params"];

/** Names as an expression can spell them, and durations in seconds. */
export function readParams(written: Partial<Params>, root: Mapping, problems: Problems): Params {
  const params = Object.entries(written).flatMap(([key, value = 0]): [string, Params[string]][] => {
    const at = closest(root, "params", key);
    const name = kebab(key).replaceAll("-", "_");
    if (/^[a-z][a-z0-9_]*$/.test(name) && !isReserved(name)) {
      return [[name, typeof value === "string" ? readText(value, at, problems) : value]];
    }
    problems.addAtKey(at, `an expression cannot name the param ${quote(key)}; give it a name such as loop_ratio`);
    return [];
  });
  return Object.fromEntries(params);
}

/** A bare 5 in the place of `6m` could be meant as minutes. A name that ends in `_s` says which it is. */
export function checkUnits(stages: Mapping[], problems: Problems): void {
  const durations = new Set(durationParams(stages));
  for (const at of paramsIn(stages.at(-1))) {
    if (at.kind !== "scalar" || !numberIn(at.text.trim()) || kebab(keyOf(at)).endsWith("-s")) continue;
    const [issue] = duration.safeParse(at.text).error?.issues ?? [];
    if (issue && durations.has(fold(keyOf(at)))) problems.add(at, `takes a duration, and ${issue.message}`);
  }
}

/** The params that any of these write as a duration, folded. */
export function durationParams(maps: Mapping[]): string[] {
  return maps.flatMap(paramsIn).filter(isDuration).map(keyOf).map(fold);
}

function paramsIn(map: Mapping | undefined): Tree[] {
  const params = find(map, "params");
  return params?.kind === "map" ? [...params.entries.values()] : [];
}

function isDuration(tree: Tree): boolean {
  return tree.kind === "scalar" && numberIn(tree.text.trim()) === undefined && duration.safeParse(tree.text).success;
}

function readText(text: string, at: Tree, problems: Problems): number | string {
  const asDuration = duration.safeParse(text);
  const number = numberIn(text.trim()) ?? asDuration.data;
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
 * The params in use. One that is not is an error, unless it was in use where it was written and a later file took
 * its rule away. `stages` is the watchdog after each file, and last after `--set`.
 */
export function usedParams(params: Params, used: Set<string>, stages: Mapping[], problems: Problems): Params {
  const root = stages.at(-1);
  const words = new Map(stages.map((stage) => [stage, wordsIn(stage)]));
  for (const name of Object.keys(params).filter((each) => !used.has(each))) {
    const at = find(root, "params", name);
    const stage = stages.find((each) => find(each, "params", name) === at);
    if (!at || !stage) continue;
    // An expression that did not compile may have been about to use it.
    const excused = stage !== root || problems.count > 0;
    if (excused && words.get(stage)?.has(fold(name))) continue;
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
    if (typeof value === "string") for (const word of value.match(/(?<=^\$).*|\w+/g) ?? []) words.add(fold(word));
    return value;
  });
  return words;
}
