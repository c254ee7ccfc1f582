import { inspect } from "node:util";
import { LIMITS } from "../../protocol/limits.js";
import { type Alarm, alarmSchema, UNKNOWN } from "../../protocol/alarm.js";
import { ACTIONS, actions, ACTION_ARGUMENTS, parseArgs } from "../../protocol/control.js";
import { canonical, suggest } from "../../text/names.js";
import { quote } from "../../text/format.js";

/** Many languages write null for a field that has no value. */
const nullableAlarm = alarmSchema.extend({
  reason: alarmSchema.shape.reason.nullable(),
  args: alarmSchema.shape.args.nullable(),
});

/** The names that an alarm may use. */
export interface AllowedNames {
  agents: string[];
  diagnoses: string[];
}

export function allowedNames(agents: string[], runbook: object): AllowedNames {
  return { agents, diagnoses: [...new Set([...Object.keys(runbook), UNKNOWN])] };
}

/** Checked copies of a detector's alarms, or else what is wrong with them. */
export function checkAnswer(answer: unknown, allowed: AllowedNames): Alarm[] | string {
  if (!Array.isArray(answer)) return `${preview(answer)} is not a list of alarms; answer [] when there are none`;
  if (answer.length > LIMITS.answer_alarms)
    return `${answer.length} alarms in one tick are over the limit of ${LIMITS.answer_alarms}`;
  const alarms: Alarm[] = [];
  for (const given of answer as unknown[]) {
    const alarm = checkAlarm(given, allowed);
    if (typeof alarm === "string") return `in the alarm ${preview(given)}, ${alarm}`;
    alarms.push(alarm);
  }
  return alarms;
}

function checkAlarm(given: unknown, { agents, diagnoses }: AllowedNames): Alarm | string {
  const { data, error } = nullableAlarm.safeParse(given);
  if (data === undefined) {
    return error.issues.map(({ path, message }) => [...path, message].join(": ")).join("; ");
  }
  const agent = canonical(data.agent, agents);
  if (agent === undefined) return `there is no agent ${quote(data.agent)}; ${suggest(data.agent, agents)}`;
  const diagnosis = canonical(data.diagnosis, diagnoses);
  if (diagnosis === undefined) {
    return `the runbook has no diagnosis ${quote(data.diagnosis)}; add it there, or ${suggest(data.diagnosis, diagnoses)}`;
  }
  const alarm: Alarm = { agent, diagnosis };
  if (typeof data.reason === "string") alarm.reason = data.reason;
  for (const [name, value] of Object.entries(data.args ?? {})) {
    if (value === undefined || value === null) continue;
    const problem = checkArg(name, value);
    if (problem !== undefined) return problem;
    (alarm.args ??= {})[name] = value;
  }
  return alarm;
}

function checkArg(name: string, value: unknown): string | undefined {
  const remedies = ACTIONS.filter((action) => Object.hasOwn(actions[action].args, name));
  if (remedies.length === 0) return `no remedy takes the argument ${quote(name)}; ${suggest(name, ACTION_ARGUMENTS)}`;
  const problems = remedies.map((action) => parseArgs(action, { [name]: value }).error?.issues[0]?.message);
  return problems.includes(undefined) ? undefined : `no remedy takes this ${name}: ${problems.join("; or ")}`;
}

function preview(value: unknown): string {
  const text = inspect(value, { depth: 1, maxArrayLength: 3, maxStringLength: 60, breakLength: Infinity });
  return text.length > 240 ? `${text.slice(0, 237)}...` : text;
}
