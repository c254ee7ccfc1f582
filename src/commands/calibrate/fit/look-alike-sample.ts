import { isDeepStrictEqual } from "node:util";
import type { StepEvent } from "../../../protocol/telemetry.js";
import type { HistoryAgent, HistoryEntry } from "../../../telemetry/sources/history-entry.js";
import { traitsOf } from "../../../telemetry/tool-calls/tool-traits.js";
import { classifyError, PROVIDER_ERROR } from "../../../telemetry/views/error-kinds.js";
import { Frequency } from "./frequency.js";
import { Histogram } from "./histogram.js";

/** A turn with this many calls is gathering context. */
const BURST_CALLS = 3;
/** The same call this often in a row is polling, and this many refusals in a row are probing. */
const MIN_RUN = 3;
const MAX_KNOWN_FILES = 1000;
const TEST_COMMAND = /\b(test|tests|pytest|vitest|jest|check|check-\w+|validate)\b/;

interface AgentState {
  turn: StepEvent | undefined;
  calls: Map<string | undefined, StepEvent>;
  lastCall: StepEvent | undefined;
  repeats: number;
  denials: number;
  lastDeniedTurn: StepEvent | undefined;
  providerErrors: number;
  disconnected: boolean;
  checkFailed: boolean;
  files: Set<string>;
}

/** How often healthy agents do what looks like a failure. Subagents count too, since a watchdog sees them. */
export class LookAlikeSample {
  active_s = 0;
  turns = 0;
  readonly bursts = new Frequency();
  /** Of the turns with one call or two, those with two. */
  readonly pairs = new Frequency();
  readonly burstGrowths = new Histogram();
  /** Of writes of a whole file, those to a file that the session has used. */
  readonly overwrites = new Frequency();
  readonly mcpBlips = new Frequency();
  readonly deniedAgain = new Frequency();
  /** Of test commands that follow one which passed, and of those that follow one which failed. */
  readonly failedChecks = new Frequency();
  readonly failedChecksAgain = new Frequency();
  readonly providerErrorRuns = new Histogram();
  denialRuns = 0;
  failedRequests = 0;
  probes = 0;
  polls = 0;
  private readonly agents = new Map<HistoryAgent, AgentState>();

  /** A first guess at the chance of one more call, which leaves bursts out. */
  get parallelCalls(): number {
    const { share } = this.pairs;
    return Math.min(0.9, share / (1 - share));
  }

  add({ agent, worked_s, step, log, refusedBy }: HistoryEntry): void {
    this.active_s += worked_s;
    const state = this.agents.get(agent) ?? this.begin(agent);
    if (log !== undefined && PROVIDER_ERROR.test(log.message)) {
      if (log.level === "error") this.failedRequests++;
      else state.providerErrors++;
    }
    if (step?.event_type === "turn") this.addTurn(step, state);
    else if (step?.event_type === "tool_call") this.addCall(step, state);
    else if (step?.event_type === "tool_result" && refusedBy === "policy") this.addDenial(state);
    else if (step?.event_type === "tool_result" && refusedBy === undefined) this.addResult(step, state);
  }

  end(agent: HistoryAgent): void {
    this.agents.delete(agent);
  }

  private begin(agent: HistoryAgent): AgentState {
    const state = {
      turn: undefined,
      calls: new Map(),
      lastCall: undefined,
      repeats: 0,
      denials: 0,
      lastDeniedTurn: undefined,
      providerErrors: 0,
      disconnected: false,
      checkFailed: false,
      files: new Set<string>(),
    };
    this.agents.set(agent, state);
    return state;
  }

  private addTurn(turn: StepEvent, state: AgentState): void {
    const { turn: last, calls } = state;
    const growth = (turn.input_tokens ?? 0) - (last?.input_tokens ?? Infinity);
    this.turns++;
    if (calls.size === 1 || calls.size === 2) this.pairs.add(calls.size === 2);
    this.bursts.add(calls.size >= BURST_CALLS);
    if (calls.size >= BURST_CALLS && growth > 0) this.burstGrowths.add(growth);
    if (state.providerErrors > 0) this.providerErrorRuns.add(state.providerErrors);
    if (state.denials > 0 && state.lastDeniedTurn !== last) {
      if (state.denials < MIN_RUN) this.deniedAgain.add(state.denials > 1);
      state.denials = 0;
    }
    if (turn.session_id !== last?.session_id) state.files.clear();
    state.providerErrors = 0;
    state.turn = turn;
    calls.clear();
  }

  private addCall(call: StepEvent, state: AgentState): void {
    const { lastCall, files } = state;
    const { tool_name, tool_args } = call;
    const isRepeat = tool_name === lastCall?.tool_name && isDeepStrictEqual(tool_args, lastCall?.tool_args);
    state.repeats = isRepeat && tool_args !== undefined ? state.repeats + 1 : 1;
    if (state.repeats === MIN_RUN) this.polls++;
    state.lastCall = call;
    state.calls.set(call.call_id, call);
    if (typeof tool_args?.file_path !== "string") return;
    if (traitsOf(tool_name).overwrites) this.overwrites.add(files.has(tool_args.file_path));
    if (files.size < MAX_KNOWN_FILES) files.add(tool_args.file_path);
  }

  private addDenial(state: AgentState): void {
    if (state.denials > 0 && state.lastDeniedTurn === state.turn) return;
    state.lastDeniedTurn = state.turn;
    if (++state.denials === 1) this.denialRuns++;
    else if (state.denials === MIN_RUN) this.probes++;
  }

  private addResult({ call_id, tool_name, is_error = false, tool_result_summary }: StepEvent, state: AgentState): void {
    const command = state.calls.get(call_id)?.tool_args?.command;
    if (typeof command === "string" && TEST_COMMAND.test(command)) {
      (state.checkFailed ? this.failedChecksAgain : this.failedChecks).add(is_error);
      state.checkFailed = is_error;
    }
    if (traitsOf(tool_name).server === undefined) return;
    const disconnected = is_error && classifyError(tool_result_summary) === "disconnected";
    if (!state.disconnected) this.mcpBlips.add(disconnected);
    state.disconnected = disconnected;
  }
}
