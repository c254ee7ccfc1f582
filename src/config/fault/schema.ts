// The keys of a team's own fault, in a file of its own or written in a scenario.
import { z } from "zod";
import { ACTIONS } from "../../protocol/control.js";
import { FAILURE_SCOPES, PACES } from "../../protocol/own-fault.js";
import { LIMITS } from "../../protocol/limits.js";
import { choice, share } from "../../text/value-codecs.js";
import { advise, header, timeRange } from "../common-fields.js";
import { commasAllowed, misplacedKeys } from "../files/check-schema.js";
import { callSchema } from "../tripwires/schema.js";

const texts = (min_characters: number): z.ZodArray<z.ZodString> =>
  z
    .array(z.string().trim().min(min_characters).max(LIMITS.fault_text_characters))
    .min(1)
    .max(LIMITS.fault_texts)
    .register(commasAllowed);

export const faultSchema = z.strictObject({
  name: z.string().trim().min(1).max(100).optional().describe("Also its diagnosis. In a file, by default the file's"),
  description: header.description.describe("What went wrong, for reports and a game day's host"),
  scope: choice(FAILURE_SCOPES).describe("What it lives in, which decides the remedies that end it"),
  calls: callSchema.optional().describe("The tool calls that it affects"),
  turns: z.boolean().optional().describe("In place of calls: it affects requests to the model"),
  error: texts(1).optional().describe("They fail with this text. Of a list, each incident draws one"),
  hang: z.boolean().optional().describe("They get no answer"),
  delay: timeRange(0.001).optional().describe("They are answered this much later"),
  result: texts(0).optional().describe("The calls seem to succeed, with this useless text"),
  share: share
    .refine((value) => value > 0, "must be more than 0%, or the fault does nothing")
    .prefault("100%")
    .describe("Of those calls or requests"),
  pace: choice(PACES).default(PACES[0]).describe("How the share develops"),
  cured_by: z
    .array(choice(ACTIONS))
    .max(ACTIONS.length)
    .default([])
    .describe("Each of these remedies ends it too, beside those of its scope"),
});

misplacedKeys.add(faultSchema, {
  advice: {
    ...advise(
      ["id", "agent", "at", "after", "lasts", "expect"],
      "it belongs to the scenario's entry; put it beside fault, not under it",
    ),
    ...advise(Object.keys(callSchema.shape), "it belongs under calls, as in calls: { tool: Bash }"),
    ...advise(["with", "mode"], "a fault of your own has no options; give its keys directly"),
    diagnosis: "a fault's name is its diagnosis; give name",
    runbook: "it belongs in a watchdog; say here what ends the fault, with scope and cured_by",
    tags: "it belongs at the top of the scenario",
  },
});
