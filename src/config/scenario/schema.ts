// The keys of a scenario file.
import { z } from "zod";
import { faults } from "../../faults/index.js";
import { normalizeName } from "../../text/names.js";
import { choice } from "../../text/value-codecs.js";
import { commasAllowed, shorthands, misplacedKeys } from "../files/check-schema.js";
import { advise, header, time, timeRange, shortText } from "../common-fields.js";
import { LIMITS, MAX_SEED } from "../../protocol/limits.js";
import { faultSchema } from "../fault/schema.js";
import { callSchema, patterns, tripwireSchema } from "../tripwires/schema.js";

const within = {
  detect_within: time().optional().describe("The longest time from onset to the first alert"),
  recover_within: time().optional().describe("The longest time from onset to recovery"),
};

const after = z
  .strictObject({
    fault: shortText.describe("An earlier entry's id, or its fault's name"),
    plus: timeRange().prefault("0s"),
  })
  .register(shorthands, { key: "fault" });

/** `resolveFaults` reads it, since it may name a file. */
const faultKey = z.unknown().refine((value) => value !== undefined);

export const faultEntrySchema = z
  .strictObject({
    id: shortText.optional().describe("A name for a later entry's after"),
    fault: faultKey.describe("A built-in's name, a fault file's path, or a fault's keys"),
    agent: z.array(shortText).min(1).max(LIMITS.agents).optional().describe("A name, a list, random, all or same"),
    at: timeRange().optional().describe("A time, or a range to draw from"),
    after: after.optional().describe("In place of at: from an earlier fault's onset"),
    lasts: time(1).optional().describe("It ends by itself after this long"),
    with: z.record(z.string(), z.unknown()).optional().describe("The fault's own options"),
    expect: z.strictObject(within).prefault({}),
  })
  .register(shorthands, { key: "fault" });

const assertions = {
  called: callSchema.optional().describe("Such a call is made"),
  never_called: callSchema.optional().describe("No such call is made"),
  in_order: z.array(callSchema).min(1).max(LIMITS.patterns).optional().describe("One agent makes these calls in turn"),
  max_steps: z.int().min(0).optional().describe("At most so many turns of the model"),
  max_usd: z.number().min(0).optional().describe("At most so many dollars"),
  stop_reason: patterns.optional().describe("A turn or a task stops for this reason"),
  never_stop_reason: patterns.optional().describe("No turn or task stops for this reason"),
  never_trips: tripwireSchema.optional().describe("A built-in tripwire's name, or a tripwire"),
};

/** A trajectory expectation has exactly one of these keys. */
export const ASSERTIONS = Object.keys(assertions) as (keyof typeof assertions)[];

export const trajectorySchema = z.strictObject({
  ...assertions,
  agent: z.array(shortText).min(1).max(LIMITS.agents).optional().describe("Whose steps: a name, a list, or any"),
  struck_by: shortText.optional().describe("Only the steps of the agents that this fault or id struck, from then on"),
  per: choice(["run", "task"]).optional().describe("Over the run, or for each task"),
});

export const tags = z
  .array(
    shortText.refine((tag) => /^[^\p{Cc},]+$/u.test(tag) && normalizeName(tag) !== "", "must be a word, with no comma"),
  )
  .max(LIMITS.tags)
  .optional()
  .describe("Words of your own, by which --tag selects it");

export const scenarioSchema = z.strictObject({
  ...header,
  tags,
  briefing: z.string().trim().max(LIMITS.briefing_characters).optional().describe("What a game day's responders read"),
  hints: z
    .array(z.string().trim().min(1).max(LIMITS.hint_characters))
    .max(LIMITS.hints)
    .register(commasAllowed)
    .optional()
    .describe("What a game day's host may tell them"),
  seed: z.int().min(0).max(MAX_SEED).optional().describe("The seed of a single run that is given none"),
  duration: time(1, LIMITS.run_s).prefault("60m"),
  horizon: time(1, LIMITS.run_s).prefault("45m").describe("An incident that lasts longer counts as open"),
  speed: z.number().min(0.01).max(LIMITS.speed).default(120).describe("Simulated seconds to a real one, when live"),
  fleet: z.unknown().optional().describe("A name, a path, or a fleet written in place"),
  faults: z.array(faultEntrySchema).max(LIMITS.faults).default([]),
  expect: z
    .strictObject({
      ...within,
      false_alarms: z.int().min(0).optional().describe("At most"),
      trajectory: z
        .array(trajectorySchema)
        .max(LIMITS.trajectory_expectations)
        .optional()
        .describe("Of the agents' steps"),
    })
    .prefault({}),
});

const FAULT_OPTIONS = Object.values(faults).flatMap(({ options }) => Object.keys(options.shape));

misplacedKeys.add(faultEntrySchema, {
  advice: {
    ...advise(Object.keys(faultSchema.shape), "the keys of a fault of your own go under fault; indent it under that"),
    definition: "a file has it under fault, as in --set scenario.faults.0.fault.share=50%",
    ...advise(FAULT_OPTIONS, "a fault's own options go under with, as in with: { mode: hang }"),
    ...advise(Object.keys(faults), "name the fault with a key, as in fault: mcp-drop"),
  },
});
misplacedKeys.add(scenarioSchema, {
  advice: {
    ...advise(["agent", "at", "after", "lasts", "with"], "it belongs to an entry of faults; indent it under one"),
    extends: "only fleets and watchdogs have it; copy the scenario, or change it with --set",
  },
});
