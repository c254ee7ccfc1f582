// The keys of a recorded scenario's file.
import { z } from "zod";
import { LIMITS } from "../../protocol/limits.js";
import { canonical, nearest } from "../../text/names.js";
import { timestamp } from "../../text/value-codecs.js";
import { advise, header, shortText, time } from "../common-fields.js";
import { misplacedKeys, quotedCommasAllowed } from "../files/check-schema.js";
import { keyOf, type Mapping } from "../files/tree.js";
import { scenarioSchema, tags } from "./schema.js";

const path = z.string().trim().min(1).max(4096);
const detect_within = time().optional().describe("The longest time from an incident's from to the first alert");

const period = {
  file: path.optional().describe("A part of a history file's path. By default, every file"),
  agent: shortText.optional().describe("An agent's name, as scan gives it. By default, every agent"),
  from: timestamp,
  to: timestamp,
};

export const periodSchema = z.strictObject(period);
const incidentExpectSchema = z.strictObject({ detect_within });
const incidentSchema = z.strictObject({
  fault: path.describe("The right diagnosis, a fault file's path, or unknown to accept any"),
  ...period,
  expect: incidentExpectSchema.prefault({}),
});
const expectSchema = z.strictObject({
  detect_within,
  false_alarms: z.int().min(0).optional().describe("At most so many episodes that match no incident"),
});

export const recordedScenarioSchema = z.strictObject({
  ...header,
  tags,
  history: z
    .array(path)
    .min(1)
    .max(LIMITS.history_paths)
    .register(quotedCommasAllowed)
    .describe("In place of faults: files or folders that scan reads. Paths start at this file"),
  context_window: z.int().min(1000).max(100_000_000).optional().describe("In tokens, as scan's --context-window"),
  incidents: z
    .array(incidentSchema)
    .max(LIMITS.labels)
    .default([])
    .describe("What really went wrong. All else is taken to be healthy"),
  ignore: z.array(periodSchema).max(LIMITS.labels).default([]).describe("Periods whose alarms count neither way"),
  expect: expectSchema.prefault({}),
});

const SIMULATED_KEYS = Object.keys(scenarioSchema.shape);
/** The keys that only a recorded scenario has. */
export const RECORDED_KEYS = Object.keys(recordedScenarioSchema.shape).filter((key) => !SIMULATED_KEYS.includes(key));

/** A file that lacks `faults` and misspells or forgets `history` counts too, so that its messages are the right ones. */
export function isRecordedFile(map: Mapping): boolean {
  const keys = [...map.entries.values()].map(keyOf);
  if (canonical("history", keys)) return true;
  if (canonical("faults", keys)) return false;
  return keys.some((key) => !canonical(key, SIMULATED_KEYS) && nearest(key, RECORDED_KEYS));
}

const NO_RECOVERY = { recover_within: "no remedy can act on the past, so history has no recovery time; remove it" };

misplacedKeys.add(recordedScenarioSchema, {
  advice: {
    faults: "a scenario has faults or history, not both; list what really went wrong under incidents",
    ...advise(["seed", "duration", "horizon", "speed", "fleet"], "with history nothing is simulated; remove it"),
    ...advise(["briefing", "hints"], "it is for a game day, which history cannot be; remove it"),
    ...advise(["fault", ...Object.keys(period)], "it belongs to an entry of incidents; indent it under one"),
    ...advise(["detect_within", "false_alarms"], "it belongs under expect"),
    ...NO_RECOVERY,
  },
});
misplacedKeys.add(expectSchema, {
  advice: { ...NO_RECOVERY, trajectory: "no watchdog can change the steps in a history; remove it" },
});
misplacedKeys.add(incidentExpectSchema, { advice: NO_RECOVERY });
misplacedKeys.add(incidentSchema, {
  advice: {
    ...advise(["at", "after", "lasts", "start", "end", "until"], "give an incident's times as from and to"),
    diagnosis: "name the diagnosis with the key fault",
    detect_within: "it belongs under expect",
  },
});
misplacedKeys.add(scenarioSchema, {
  advice: {
    ...misplacedKeys.get(scenarioSchema)?.advice,
    ...advise(RECORDED_KEYS, "it is for a recorded scenario, whose file has history in place of faults"),
  },
});
