// Which kind of file has which keys.
import { canonical } from "../protocol/values.js";
import { KINDS, type Kind } from "./files.js";
import { fleetSchema } from "./fleet-schema.js";
import { scenarioSchema } from "./scenario-schema.js";
import { watchdogSchema } from "./watchdog-schema.js";

const SCHEMAS = { scenario: scenarioSchema, fleet: fleetSchema, watchdog: watchdogSchema };

/** The kind that has most of these top-level keys, if one does. */
export function kindByKeys(keys: string[], match = canonical<string>): Kind | undefined {
  const scores = KINDS.map((kind) => keys.filter((key) => match(key, Object.keys(SCHEMAS[kind].shape))).length);
  const [best, tied] = KINDS.filter((_kind, index) => scores[index] === Math.max(...scores));
  return tied ? undefined : best;
}
