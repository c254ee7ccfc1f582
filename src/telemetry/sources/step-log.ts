// Reads a JSON Lines log of `step` events. Any agent framework can write one, and a run's record is one too.
import { z } from "zod";
import { LIMITS } from "../../protocol/limits.js";
import { InputError } from "../../protocol/errors.js";
import { type StepEvent, telemetrySchemas } from "../../protocol/telemetry.js";
import type { LineFields } from "./claude-code/line.js";
import { type HistoryItem, MAX_SILENCE_S } from "./history-entry.js";
import { AgentTimeline } from "./agent-timeline.js";

/** If time goes back by more than this, the lines belong to another run whose log was appended. */
const MAX_TIME_REWIND_S = 600;
/** The year 5138 in seconds, but 1973 in milliseconds, so a timestamp in milliseconds is refused. */
const MAX_TIME_S = 1e11;

const seconds = z.number().min(0).max(MAX_TIME_S);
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

interface AgentLogState {
  timeline: AgentTimeline;
  /** Added to the log's `t` to get Unix seconds. */
  offset_s: number;
  turns: number;
  lastStep: StepEvent | undefined;
  /** By call id. */
  openCalls: Map<string | undefined, { tool: string | undefined; at: number }>;
  lastHeartbeat: { at: number; line: number };
}

export function isStepLogLine({ type, kind, event_type }: LineFields): boolean {
  return kind === "record" || (event_type !== undefined && (type === "step" || type === undefined));
}

export class StepLog {
  private readonly agents = new Map<unknown, AgentLogState>();

  constructor(
    private readonly file: string,
    private readonly items: HistoryItem[],
  ) {}

  /** Returns the reason if the line is invalid. Lines that are merely irrelevant are ignored. */
  read(fields: LineFields, line: number): string | undefined {
    if (fields.kind === "record") return void this.end();
    if (fields.type === "heartbeat") return void this.noteHeartbeat(fields, line);
    if (typeof fields.type === "string" && fields.event_type === undefined && fields.type !== "step") return undefined;
    // Python loggers write null for a missing value.
    for (const key in fields) if (fields[key] === null) fields[key] = undefined;
    const { data, error } = stepSchema.safeParse(fields);
    if (error) return describeInvalidField(String(error.issues[0]?.path[0]));
    if (data.t === undefined && data.ts === undefined) return describeInvalidField("ts");

    let state = this.agents.get(data.agent);
    let at = timeOf(data, state);
    if (state === undefined || at < state.timeline.at - MAX_TIME_REWIND_S) {
      at = timeOf(data, undefined);
      state = this.openAgent(data.agent, at);
    }
    state.offset_s = at - (data.t ?? 0);
    if (data.event_type === "turn") state.turns++;
    data.iteration ??= state.turns;
    appendStep(state, data as StepEvent, at, line);
    return undefined;
  }

  end(): void {
    for (const name of this.agents.keys()) this.closeAgent(name);
  }

  /** A call with no result counts as hung only until its agent's last active heartbeat. */
  private noteHeartbeat({ agent, status, t, ts }: LineFields, line: number): void {
    const state = this.agents.get(stepSchema.shape.agent.safeParse(agent ?? undefined).data);
    const times = { t: seconds.safeParse(t).data, ts: seconds.safeParse(ts).data };
    if (state !== undefined && status === "active") state.lastHeartbeat = { at: timeOf(times, state), line };
  }

  private openAgent(name: string, at: number): AgentLogState {
    this.closeAgent(name);
    for (const [other, { timeline }] of this.agents) if (timeline.at < at - MAX_SILENCE_S) this.closeAgent(other);
    if (this.agents.size >= LIMITS.agents) {
      throw new InputError(`${this.file} has over ${LIMITS.agents} agents at work at once. Split it by agent.`);
    }
    const timeline = new AgentTimeline({ file: this.file, name, subagent: false }, this.items);
    const state = {
      timeline,
      offset_s: 0,
      turns: 0,
      lastStep: undefined,
      openCalls: new Map(),
      lastHeartbeat: { at: 0, line: 0 },
    };
    this.agents.set(name, state);
    return state;
  }

  private closeAgent(name: unknown): void {
    const state = this.agents.get(name);
    if (state === undefined) return;
    const { timeline, openCalls, lastHeartbeat } = state;
    if (openCalls.size > 0 && lastHeartbeat.at > timeline.at)
      timeline.addWork(lastHeartbeat.at, timeline.at, lastHeartbeat.line);
    timeline.end();
    this.agents.delete(name);
  }
}

function describeInvalidField(field: string): string {
  if (field === "t" || field === "ts") return "needs ts in Unix seconds, or t in seconds since the start";
  if (field === "event_type") return "needs an event_type of turn, tool_call, tool_result or compaction";
  return `has a ${field} that does not fit the schema of step`;
}

/** `ts` gives the date, and `t` the fractions of a second, for as long as the two agree. */
function timeOf({ t, ts }: { t?: number; ts?: number }, state: AgentLogState | undefined): number {
  if (t === undefined) return ts ?? 0;
  const at = (state?.offset_s ?? 0) + t;
  return ts === undefined || (state !== undefined && Math.abs(at - ts) < 2) ? at : Math.floor(ts) + (t % 1);
}

function appendStep(state: AgentLogState, step: StepEvent, at: number, line: number): void {
  const { timeline, openCalls, lastStep } = state;
  const sameTask = lastStep?.session_id === step.session_id && lastStep.trace_id === step.trace_id;
  if (lastStep?.session_id !== step.session_id) openCalls.clear();
  const call = step.event_type === "tool_result" ? openCalls.get(step.call_id) : undefined;
  if (call !== undefined) {
    step.tool_name ??= call.tool;
    step.latency_ms ??= Math.max(0, Math.round((at - call.at) * 1000));
  }
  // A step with no latency is taken to have run since the previous step, unless that step ended the agent's work.
  const busy = sameTask && lastStep.stop_reason !== "end_turn";
  if (step.event_type === "turn" && busy) step.latency_ms ??= Math.max(0, Math.round((at - timeline.at) * 1000));
  const workedThroughout = openCalls.size > 0 || (busy && step.latency_ms === undefined);
  timeline.addStep(at, workedThroughout ? timeline.at : at - (step.latency_ms ?? 0) / 1000, line, step);

  if (step.event_type === "turn") openCalls.clear();
  else if (step.event_type === "tool_call") openCalls.set(step.call_id, { tool: step.tool_name, at });
  else if (step.event_type === "tool_result") openCalls.delete(step.call_id);
  state.lastStep = step;
}
