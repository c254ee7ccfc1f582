// Tells a file's kind by its top-level keys.
import { canonical } from "../text/names.js";
import { KINDS, open, type AnyKind, type FileKind, type OpenFile } from "./files/open.js";
import { faultSchema } from "./fault/schema.js";
import { fleetSchema } from "./fleet/schema.js";
import type { Problems } from "./files/problems.js";
import { RECORDED_KEYS } from "./scenario/recorded-schema.js";
import { scenarioSchema } from "./scenario/schema.js";
import { keyOf, type Mapping, type SourceLocation } from "./files/tree.js";
import { watchdogSchema } from "./watchdog/schema.js";

const KEYS = {
  scenario: [...Object.keys(scenarioSchema.shape), ...RECORDED_KEYS],
  fleet: Object.keys(fleetSchema.shape),
  watchdog: Object.keys(watchdogSchema.shape),
};

/** The kind that has most of these top-level keys, if one does. */
export function kindByKeys(keys: string[], match = canonical<string>): FileKind | undefined {
  const scores = KINDS.map((kind) => keys.filter((key) => match(key, KEYS[kind])).length);
  const [best, tied] = KINDS.filter((_kind, index) => scores[index] === Math.max(...scores));
  return tied ? undefined : best;
}

/** Whether more of its keys are a fault's than any other kind's. */
export function isFaultFile(map: Mapping): boolean {
  const score = (keys: string[]): number =>
    [...map.entries.values()].filter((one) => canonical(keyOf(one), keys)).length;
  return KINDS.every((kind) => score(Object.keys(faultSchema.shape)) > score(KEYS[kind]));
}

/** Like `open`, but reports a file of another kind once, instead of once for each unknown key. */
export function openAs(
  kind: AnyKind,
  reference: string,
  problems: Problems,
  from?: SourceLocation,
): OpenFile | undefined {
  const top = open(kind, reference, problems, from);
  const found = top && (isFaultFile(top.map) ? "fault" : kindByKeys([...top.map.entries.values()].map(keyOf)));
  if (top === undefined || found === undefined || found === kind) return top;
  if (from !== undefined)
    return void problems.addAt(from, `${top.file.origin.label} is a ${found}; name a ${kind} here`);
  const places: Partial<Record<AnyKind, string>> = {
    scenario: "as the argument of run or of a study",
    fault: `in a scenario, as in faults: [${top.file.origin.label}]`,
  };
  const place = places[found] ?? `with --${found}`;
  return void problems.add(top.map, `these are the keys of a ${found}, not of a ${kind}; give the file ${place}`);
}
