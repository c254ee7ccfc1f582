// What people send, as checked values. The page and `act` send the same.
import { z } from "zod";
import { unwrap } from "../../../config/files/check-schema.js";
import { parseNumber } from "../../../text/values.js";
import { time } from "../../../config/common-fields.js";
import { LIMITS } from "../../../protocol/limits.js";
import { modeOf } from "../../../faults/fault.js";
import { faults } from "../../../faults/index.js";
import { UNKNOWN } from "../../../protocol/alarm.js";
import { ACTIONS, actions, parseArgs, type Remedy } from "../../../protocol/control.js";
import { InputError } from "../../../protocol/errors.js";
import type { FleetSpec, ScenarioFault } from "../../../protocol/inputs.js";
import { choice } from "../../../text/values.js";
import { canonical, suggest } from "../../../text/names.js";
import { quote } from "../../../text/format.js";
import { personName } from "../../../run/response-router.js";

export const DIAGNOSES = [...Object.keys(faults), UNKNOWN];
export const LONGEST_TEXT = LIMITS.hint_characters;

const text = z.string().trim().max(LONGEST_TEXT, `must have at most ${LONGEST_TEXT} characters`);
const filled = text.min(1, "must not be empty");
const name = z.string("say who you are").trim().min(1, "say who you are").pipe(personName);
const agents = z.array(z.string(), "must be a list of names").min(1, "choose at least one");
const values = z.record(z.string(), z.unknown()).default({});
const lasts = z.preprocess((value) => (isBlank(value) ? undefined : value), time(1).optional());

export const requests = {
  diagnosis: z.strictObject({ name, agents, diagnosis: choice(DIAGNOSES), reason: text.default("") }),
  withdrawal: z.strictObject({ name, agents, diagnosis: choice(DIAGNOSES) }),
  remedy: z.strictObject({ name, agents, action: choice(ACTIONS), args: values }),
  note: z.strictObject({ name, text: filled }),
  hint: z.strictObject({ text: filled }),
  fault: z.strictObject({ fault: choice(Object.keys(faults)), agents, args: values, lasts }),
};

export function read<Schema extends z.ZodType>(schema: Schema, body: unknown): z.output<Schema> {
  if (body === undefined) throw new InputError("Send a JSON object, with Content-Type: application/json.");
  return settle(schema.safeParse(body));
}

function settle<T>(parsed: z.ZodSafeParseResult<T>): T {
  if (parsed.success) return parsed.data;
  const problems = parsed.error.issues.map(({ path, message }) => [...path.slice(0, 1), message].join(": "));
  throw new InputError(problems.slice(0, 5).join("; ").slice(0, 500));
}

/** The fleet's own spelling of each name, once. `all` stands for every agent. */
export function agentsNamed(given: string[], fleet: FleetSpec): string[] {
  const names = fleet.agents.map((agent) => agent.name);
  const found = given.flatMap((one) => {
    const known = canonical(one, [...names, "all"]);
    if (known === undefined) throw new InputError(`The fleet has no agent ${quote(one)}; ${suggest(one, names)}`);
    return known === "all" ? names : known;
  });
  return [...new Set(found)];
}

export function remedyOf({ action, args: given }: z.output<typeof requests.remedy>): Remedy {
  const args = namedValues(given, actions[action].args, action);
  settle(parseArgs(action, args));
  return { action, args };
}

/** An entry as a scenario would have it. `random` leaves the agent to the seed. */
export function entryOf(request: z.output<typeof requests.fault>, fleet: FleetSpec): ScenarioFault {
  const fault = faults[request.fault];
  if (fault === undefined) throw new Error(`There is no fault ${request.fault}.`);
  const given = namedValues(request.args, fault.options.shape, fault.name);
  // A host who injects a fault wants it to strike.
  const { rare } = modeOf(fault, settle(fault.options.safeParse(given)));
  const options = settle(fault.options.safeParse({ ...rare, ...given }));
  const [problem] = fault.problems?.(options, fleet) ?? [];
  if (problem !== undefined) throw new InputError(`${problem.option}: ${problem.message}`);
  const agent = canonical(request.agents.join(), ["random"]) ?? agentsNamed(request.agents, fleet);
  return {
    fault: fault.name,
    agent,
    ...(request.lasts !== undefined && { lasts: request.lasts }),
    with: options,
    expect: {},
  };
}

/** A field that was left empty means its default. */
function namedValues(given: Record<string, unknown>, shape: z.ZodRawShape, owner: string): Record<string, unknown> {
  const known = Object.keys(shape);
  const pairs = Object.entries(given).filter(([, value]) => !isBlank(value));
  return Object.fromEntries(
    pairs.map(([key, value]) => {
      const spelt = canonical(key, known);
      if (spelt !== undefined) return [spelt, asTyped(value, shape[spelt])];
      throw new InputError(
        `${owner} takes no ${quote(key)}; ${known.length > 0 ? suggest(key, known) : "it takes nothing"}`,
      );
    }),
  );
}

function isBlank(value: unknown): boolean {
  return typeof value === "string" && value.trim() === "";
}

/** A form and a command line have only text. What does not convert is left for the schema to refuse. */
function asTyped(value: unknown, schema: z.core.$ZodType | undefined): unknown {
  if (typeof value !== "string" || schema === undefined) return value;
  const wanted = unwrap(schema);
  if (wanted instanceof z.ZodNumber) return parseNumber(value.trim()) ?? value;
  if (wanted instanceof z.ZodBoolean) return z.stringbool().safeParse(value.trim()).data ?? value;
  return value;
}
