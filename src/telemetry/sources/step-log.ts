// A JSON Lines log of our own `step` events, as an agent of any make can write it, and as a run's record holds it.
import { z } from "zod";
import { LIMITS } from "../../protocol/limits.js";
import { InputError } from "../../protocol/errors.js";
import { type StepEvent, telemetrySchemas } from "../../protocol/telemetry.js";
import type { Fields } from "./claude-code/line.js";
import { type Item, LONGEST_SILENCE_S } from "./history-entry.js";
import { Trail } from "./agent-timeline.js";

/** Time that goes back by more than this belongs to another run, whose log was appended. */
const ANOTHER_RUN_S = 600;
/** The year 5138 in seconds, and 1973 in milliseconds. */
const LATEST_TIME_S = 1e11;

const seconds = z.number().min(0).max(LATEST_TIME_S);
const stepSchema = telemetrySchemas.step.extend({
  type: z.literal("step").default("step"),
  agent: z.string().trim().normalize().min(1).max(200).default("agent"),
  t: seconds.optional(),
  ts: seconds.optional(),
  session_id: z.string().default(""),
  trace_id: z.string().default(""),
  iteration: z.int().nonnegative().optional(),
  latency_ms: z.number().nonnegative().transform(Math.round).optional(),
});

interface Logged {
  trail: Trail;
  /** From the log's `t` to Unix seconds. */
  offset_s: number;
  turns: number;
  last: StepEvent | undefined;
  /** The tool of each open call. */
  open: Map<string | undefined, { tool: string | undefined; at: number }>;
  lastBeat: { at: number; line: number };
}

export function isStepLogLine({ type, kind, event_type }: Fields): boolean {
  return kind === "record" || (event_type !== undefined && (type === "step" || type === undefined));
}

export class StepLog {
  private readonly agents = new Map<unknown, Logged>();

  constructor(
    private readonly file: string,
    private readonly items: Item[],
  ) {}

  /** Returns why the line is of no use, if it should have been. */
  read(fields: Fields, line: number): string | undefined {
    if (fields.kind === "record") return void this.end();
    if (fields.type === "heartbeat") return void this.noteHeartbeat(fields, line);
    if (typeof fields.type === "string" && fields.event_type === undefined && fields.type !== "step") return undefined;
    // Python writes null for what it lacks.
    for (const key in fields) if (fields[key] === null) fields[key] = undefined;
    const { data, error } = stepSchema.safeParse(fields);
    if (error) return explain(String(error.issues[0]?.path[0]));
    if (data.t === undefined && data.ts === undefined) return explain("ts");

    let logged = this.agents.get(data.agent);
    let at = timeOf(data, logged);
    if (logged === undefined || at < logged.trail.at - ANOTHER_RUN_S) {
      at = timeOf(data, undefined);
      logged = this.open(data.agent, at);
    }
    logged.offset_s = at - (data.t ?? 0);
    if (data.event_type === "turn") logged.turns++;
    data.iteration ??= logged.turns;
    follow(logged, data as StepEvent, at, line);
    return undefined;
  }

  end(): void {
    for (const name of this.agents.keys()) this.close(name);
  }

  /** A call that is never answered is known to have hung only for as long as its agent was seen alive. */
  private noteHeartbeat({ agent, status, t, ts }: Fields, line: number): void {
    const logged = this.agents.get(stepSchema.shape.agent.safeParse(agent ?? undefined).data);
    const times = { t: seconds.safeParse(t).data, ts: seconds.safeParse(ts).data };
    if (logged !== undefined && status === "active") logged.lastBeat = { at: timeOf(times, logged), line };
  }

  private open(name: string, at: number): Logged {
    this.close(name);
    for (const [other, { trail }] of this.agents) if (trail.at < at - LONGEST_SILENCE_S) this.close(other);
    if (this.agents.size >= LIMITS.agents) {
      throw new InputError(`${this.file} has over ${LIMITS.agents} agents at work at once. Split it by agent.`);
    }
    const trail = new Trail({ file: this.file, name, subagent: false }, this.items);
    const logged = { trail, offset_s: 0, turns: 0, last: undefined, open: new Map(), lastBeat: { at: 0, line: 0 } };
    this.agents.set(name, logged);
    return logged;
  }

  private close(name: unknown): void {
    const logged = this.agents.get(name);
    if (logged === undefined) return;
    const { trail, open, lastBeat } = logged;
    if (open.size > 0 && lastBeat.at > trail.at) trail.mark(lastBeat.at, trail.at, lastBeat.line);
    trail.end();
    this.agents.delete(name);
  }
}

function explain(field: string): string {
  if (field === "t" || field === "ts") return "needs ts in Unix seconds, or t in seconds since the start";
  if (field === "event_type") return "needs an event_type of turn, tool_call, tool_result or compaction";
  return `has a ${field} that does not fit the schema of step`;
}

/** `ts` gives the date, and `t` the fractions of a second, for as long as the two agree. */
function timeOf({ t, ts }: { t?: number; ts?: number }, logged: Logged | undefined): number {
  if (t === undefined) return ts ?? 0;
  const at = (logged?.offset_s ?? 0) + t;
  return ts === undefined || (logged !== undefined && Math.abs(at - ts) < 2) ? at : Math.floor(ts) + (t % 1);
}

function follow(logged: Logged, step: StepEvent, at: number, line: number): void {
  const { trail, open, last } = logged;
  const carriesOn = last?.session_id === step.session_id && last.trace_id === step.trace_id;
  if (last?.session_id !== step.session_id) open.clear();
  const call = step.event_type === "tool_result" ? open.get(step.call_id) : undefined;
  if (call !== undefined) {
    step.tool_name ??= call.tool;
    step.latency_ms ??= Math.max(0, Math.round((at - call.at) * 1000));
  }
  // Without a time of its own, a step took since the one before, unless that one ended the agent's work.
  const busy = carriesOn && last.stop_reason !== "end_turn";
  if (step.event_type === "turn" && busy) step.latency_ms ??= Math.max(0, Math.round((at - trail.at) * 1000));
  const unbroken = open.size > 0 || (busy && step.latency_ms === undefined);
  trail.step(at, unbroken ? trail.at : at - (step.latency_ms ?? 0) / 1000, line, step);

  if (step.event_type === "turn") open.clear();
  else if (step.event_type === "tool_call") open.set(step.call_id, { tool: step.tool_name, at });
  else if (step.event_type === "tool_result") open.delete(step.call_id);
  logged.last = step;
}
