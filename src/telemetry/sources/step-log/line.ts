// Reads one line of a step log. Any agent framework can write such a log, and a run's record is one too.
import { z } from "zod";
import { telemetrySchemas } from "../../../protocol/telemetry.js";
import type { LineFields } from "../claude-code/line.js";

/** The year 5138 in seconds, but 1973 in milliseconds, so a timestamp in milliseconds is refused. */
const MAX_TIME_S = 1e11;

const seconds = z.number().min(0).max(MAX_TIME_S);
const envelope = {
  agent: z.string().trim().normalize().min(1).max(200).default("agent"),
  t: seconds.optional(),
  ts: seconds.optional(),
};
const SCHEMAS = {
  step: telemetrySchemas.step.extend({
    type: z.literal("step").default("step"),
    ...envelope,
    session_id: z.string().default(""),
    trace_id: z.string().default(""),
    iteration: z.int().nonnegative().optional(),
    latency_ms: z.number().nonnegative().transform(Math.round).optional(),
  }),
  log: telemetrySchemas.log.extend({ ...envelope, level: z.string().default("info").transform(levelOf) }),
  heartbeat: z.object({ type: z.literal("heartbeat"), ...envelope }),
};

export type LoggedStep = z.output<typeof SCHEMAS.step>;
export type LoggedMessage = z.output<typeof SCHEMAS.log>;
/** A heartbeat is kept only if it says `active`. */
export type LoggedEvent = LoggedStep | LoggedMessage | z.output<typeof SCHEMAS.heartbeat>;

export interface LogLine<Event = LoggedEvent> {
  /** The time to sort by. */
  at: number;
  line: number;
  event: Event;
}

/** Loggers spell their levels in many ways. */
function levelOf(name: string): "info" | "warn" | "error" {
  return /^(err|fatal|crit)/i.test(name) ? "error" : /^warn/i.test(name) ? "warn" : "info";
}

/** Whether the line looks like an event of a run's record, of whatever type. */
export const isEventLine = ({ type, t, ts }: LineFields): boolean =>
  typeof type === "string" && typeof (t ?? ts) === "number";

export function isStepLogLine(fields: LineFields): boolean {
  const { type, kind, event_type } = fields;
  if (type === "log" || type === "heartbeat") return isEventLine(fields);
  return kind === "record" || (event_type !== undefined && (type === "step" || type === undefined));
}

/** Gives the line's event, or the reason why it is invalid. Undefined for a line that is merely irrelevant. */
export function parseEvent(fields: LineFields): LoggedEvent | string | undefined {
  const { type } = fields;
  const kind = type === "log" || type === "heartbeat" ? type : "step";
  if (kind === "heartbeat" && fields.status !== "active") return undefined;
  if (kind === "step" && typeof type === "string" && type !== "step" && fields.event_type === undefined)
    return undefined;
  // Python loggers write null for a missing value.
  for (const key in fields) if (fields[key] === null) fields[key] = undefined;
  const { data, error } = SCHEMAS[kind].safeParse(fields);
  if (data !== undefined && (data.t ?? data.ts) !== undefined) return data;
  const field = error === undefined ? "ts" : String(error.issues[0]?.path[0]);
  if (field === "t" || field === "ts") return "needs ts in Unix seconds, or t in seconds since the start";
  if (field === "event_type") return "needs an event_type of turn, tool_call, tool_result or compaction";
  return `has a ${field} that does not fit the schema of ${kind}`;
}
