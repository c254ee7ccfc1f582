// A record's resolved inputs, back in the form that files have, so that `--set` can change them and a file can hold them.
import { isDeepStrictEqual } from "node:util";
import { z } from "zod";
import { unwrap } from "./files/check-schema.js";
import { defencesSchema } from "./fleet/defences-schema.js";
import { fleetSchema } from "./fleet/schema.js";
import { scenarioSchema } from "./scenario/schema.js";
import { watchdogSchema } from "./watchdog/schema.js";
import { faults } from "../faults/index.js";
import type { FleetSpec, Range, ScenarioSpec, WatchdogSpec } from "../protocol/inputs.js";
import type { TrajectoryDemand, TrajectoryExpectation } from "../protocol/trajectory.js";
import { BUILT_IN_TRIPWIRES } from "../protocol/tripwires.js";
import { duration } from "../text/values.js";
import { fold } from "../text/names.js";
import { formatDuration } from "../text/format.js";
import { isMap } from "./diff.js";

export type Written = Record<string, unknown>;

export function writtenFleet(fleet: FleetSpec): Written {
  const agents = Object.fromEntries(fleet.agents.map(({ name, role }) => [name, name === role ? {} : { role }]));
  // A defence that nothing has touched stays unnamed, so that a setting turns it on as it does in a new run.
  const off = defencesSchema.parse({});
  const untouched: Written = { ...off, tripwires: { ...off.tripwires, rules: BUILT_IN_TRIPWIRES } };
  const defences = Object.entries(fleet.defences).filter(([name, set]) => !isDeepStrictEqual(set, untouched[name]));
  return written(fleetSchema, { ...fleet, agents, defences: Object.fromEntries(defences) }) as Written;
}

/** `ids` has, by position, the id that an entry is to have. One that another follows needs one. */
export function writtenScenario(scenario: ScenarioSpec, ids: (string | undefined)[]): Written {
  const entries = scenario.faults.map(({ after, with: options, ...entry }, position) => {
    const schema = faults[entry.fault]?.options;
    return {
      ...(ids[position] !== undefined && { id: ids[position] }),
      ...entry,
      ...(after && { after: { fault: ids[after.entry], plus: after.plus } }),
      with: schema ? written(schema, options) : options,
    };
  });
  const expect = { ...scenario.expect, trajectory: scenario.expect.trajectory?.map(writtenExpectation) };
  return written(scenarioSchema, { ...scenario, faults: entries, expect }) as Written;
}

function writtenExpectation(expectation: TrajectoryExpectation): Written {
  const { kind, agents, struck_by, per } = expectation;
  return { [kind]: demandOf(expectation), agent: agents, struck_by: struck_by?.name, ...(per !== "run" && { per }) };
}

function demandOf(demand: TrajectoryDemand): unknown {
  if ("call" in demand) return demand.call;
  if ("calls" in demand) return demand.calls;
  if ("limit" in demand) return demand.limit;
  if ("reasons" in demand) return demand.reasons;
  const { name, tripwire } = demand;
  const builtIn: unknown = name === undefined ? undefined : Reflect.get(BUILT_IN_TRIPWIRES, name);
  return isDeepStrictEqual(tripwire, builtIn) ? name : { built_in: name, ...tripwire };
}

export function writtenWatchdog(
  { kind, params, rules, detectors, ...rest }: WatchdogSpec,
  durations: string[],
): Written {
  if (kind !== "detectors") return written(watchdogSchema, rest) as Written;
  // A detector's params have their values by now, so a param that only they used would count as unused.
  const inRules = new Set(JSON.stringify(rules).match(/\w+/g)?.map(fold));
  const used = Object.entries(params)
    .filter(([name]) => inRules.has(fold(name)))
    .map(([name, value]) => [name, durations.includes(fold(name)) ? written(duration, value) : value] as const);
  const own = Object.entries(detectors).map(([name, detector]) => [
    name,
    { ...detector, hashes: undefined, params: escaped(detector.params) },
  ]);
  const all = { ...rest, params: Object.fromEntries(used), rules, detectors: Object.fromEntries(own) as unknown };
  return written(watchdogSchema, all) as Written;
}

function escaped(value: unknown): unknown {
  return JSON.parse(JSON.stringify(value), (_key, item: unknown) =>
    typeof item === "string" && item.startsWith("$") ? `$${item}` : item,
  );
}

/** What `schema` reads as `value`. */
function written(wrapped: z.core.$ZodType, value: unknown): unknown {
  const schema = unwrap(wrapped);
  const each = (schemaOf: (key: string) => z.core.$ZodType | undefined, map: Written): Written =>
    Object.fromEntries(
      Object.entries(map).flatMap(([key, item]) =>
        item === undefined ? [] : [[key, written(schemaOf(key) ?? z.unknown(), item)]],
      ),
    );
  if (schema instanceof z.ZodObject && isMap(value)) return each((key) => schema.shape[key], value);
  if (schema instanceof z.ZodRecord && isMap(value)) return each(() => schema.valueType, value);
  if (schema instanceof z.ZodArray && Array.isArray(value)) return value.map((item) => written(schema.element, item));
  return spellings(value).find((text) => isDeepStrictEqual(z.safeParse(schema, text).data, value)) ?? value;
}

function spellings(value: unknown): unknown[] {
  const forms = [String, formatDuration, (seconds: number) => `${seconds.toFixed(6)}s`];
  if (typeof value === "number") return [value, ...forms.slice(1).map((form) => form(value))];
  if (!isMap(value) || typeof value.min !== "number" || typeof value.max !== "number") return [];
  const { min, max } = value as unknown as Range;
  return forms.map((form) => (min === max ? form(min) : `${form(min)}..${form(max)}`));
}
