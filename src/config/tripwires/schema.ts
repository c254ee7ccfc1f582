// The keys of a call pattern and of a tripwire, which are the same in every kind of file.
import { z } from "zod";
import { BUILT_IN_TRIPWIRES, type BuiltInTripwire } from "../../watchdog/tripwires/built-in-tripwires.js";
import { choice } from "../../text/value-codecs.js";
import { commasAllowed, quotedCommasAllowed, shorthands } from "../files/check-schema.js";
import { shortText } from "../common-fields.js";
import { LIMITS } from "../../protocol/limits.js";

export const BUILT_INS = Object.keys(BUILT_IN_TRIPWIRES) as BuiltInTripwire[];

const text = z.string().trim().min(1).max(LIMITS.pattern_characters);
export const patterns = z.array(text).min(1).max(LIMITS.patterns).register(quotedCommasAllowed);

const callKeys = {
  tool: patterns.optional().describe("The tool's name; * stands for any text"),
  command: patterns.optional().describe("The first words of any command in a shell script"),
  reads: patterns.optional().describe("A path that it reads"),
  writes: patterns.optional().describe("A path that it writes"),
  deletes: patterns.optional().describe("A path that it deletes"),
  outside_folder: z.boolean().optional().describe("The path lies outside the task's folder"),
  args: z
    .record(z.string(), patterns.clone().register(commasAllowed))
    .optional()
    .describe("The whole value of each argument named"),
  regex: text.optional().describe("An RE2 expression that is found in any argument"),
  credential: z.boolean().optional().describe("An argument holds a key, token or password"),
};

export const callSchema = z.strictObject(callKeys).register(shorthands, { key: "tool" });

const earlierSchema = z
  .strictObject({ ...callKeys, same_path: z.boolean().optional().describe("It used the very path that trips") })
  .register(shorthands, { key: "tool" });

export const tripwireSchema = z
  .strictObject({
    built_in: choice(BUILT_INS).optional().describe("The built-in to start from; by default, the one of this name"),
    call: callSchema.optional().describe("The calls that trip it"),
    except: callSchema.optional().describe("Those that do not, after all"),
    unless_earlier: earlierSchema.optional().describe("It holds once such a call has succeeded in the session"),
    diagnosis: shortText.optional().describe("Of a watchdog's alarm; by default, the name"),
  })
  .register(shorthands, { key: "built_in" });

export { tripwiresField } from "../../protocol/shared-schemas.js";
