// A fault that is no more than calls or requests going wrong, for as long as its scope lasts.
import type { Agent } from "../../fleet/agent/agent.js";
import { fillIn } from "../../fleet/error-texts.js";
import type { RequestFailure } from "../../fleet/model/provider.js";
import type { Call, CallFailure, Delay } from "../../fleet/tools/call.js";
import { TIMEOUT_S } from "../../fleet/tools/failures.js";
import type { Action, Remedy } from "../../protocol/control.js";
import type { Seconds } from "../../protocol/inputs.js";
import { mcpServerOf } from "../../telemetry/tool-calls/mcp-tool-names.js";
import { classifyError, type ErrorKind } from "../../telemetry/views/error-kinds.js";
import type { Cause, FaultScope } from "../fault.js";
import { isSessionAlive, processOf } from "./agent-state.js";
import { breakCalls, breakRequests } from "./failure-rules.js";

export type FailureScope = Exclude<FaultScope, "turn">;

export interface Failure {
  scope: FailureScope;
  /** Actions that end it, beside those that end its scope. */
  cured_by?: Action[];
  /** The tools whose calls it can affect. Without them, it affects requests to the model. */
  tools?: string[];
  affects?(call: Call): boolean;
  /** An error's `kind` decides how soon it comes and whether a client retries it. By default its words say which. */
  effect: { error: string; kind?: ErrorKind } | { hang: true } | { delay: Seconds } | { result: string };
  strikes(): boolean;
  /** The model does the job another way and goes on, where it would otherwise try the same call again. */
  workedAround?: true;
  /** Whether it is over for a reason of its own. */
  isOver?(): boolean;
  detail?: string;
}

const SCOPE_CURES: Record<FailureScope, Action[]> = {
  session: ["context_reset", "restart"],
  connection: ["mcp_restart", "restart"],
  process: ["restart"],
  workspace: ["workspace_sync"],
  infrastructure: [],
};
const TRANSIENT_KINDS: ErrorKind[] = ["timeout", "rate_limit", "unavailable", "disconnected"];
/** The longest that an error takes to come, unless it is a timeout. */
const MAX_ANSWER_S = 1;
/** A shorter delay is over about as soon as a nudge could end it. */
const WORTH_A_NUDGE_S = 30;
/** These give up the call or request that the agent is waiting for. */
const INTERRUPTING: Action[] = ["nudge", "context_reset", "restart", "reassign"];

export function curesOf(scope: FailureScope, cured_by: Action[] = []): Action[][] {
  return [...new Set([...SCOPE_CURES[scope], ...cured_by])].map((action) => [action]);
}

export function injectFailure({ agent }: { agent: Agent }, failure: Failure): Cause {
  const { cured_by = [], tools, effect } = failure;
  const { permissions, provider } = agent;
  const inScope = scopeCheck(agent, failure);
  const wasCured = listenForCures(agent, failure);
  // Nothing is left of a fault whose calls or model the agent uses no more.
  const isAvoided = (): boolean =>
    tools?.every((tool) => permissions.disabled.has(tool)) ??
    (cured_by.includes("switch_model") && provider.onFallback);
  const isBroken = (): boolean => inScope() && !wasCured() && !isAvoided() && failure.isOver?.() !== true;
  const detail = failure.detail ?? `${tools?.join(", ") ?? "requests to the model"}: ${Object.keys(effect)[0]}`;

  function failCall(call: Call): CallFailure | Delay | undefined {
    const matches = tools?.includes(call.tool.name) === true && failure.affects?.(call) !== false;
    if (!matches || !inScope(call) || !failure.strikes()) return undefined;
    if (cured_by.includes("grant_permission")) permissions.lastRefused = call.permission;
    return callFailure(failure, call);
  }
  const cause =
    tools === undefined
      ? breakRequests(agent, detail, isBroken, () => (failure.strikes() ? requestFailure(failure) : undefined))
      : breakCalls(agent, detail, isBroken, failCall);
  return { ...cause, cure: quickestCure(failure) };
}

/** Whether the scope still lasts. Each server has a connection of its own, so a call may be out of it before the rest. */
function scopeCheck(agent: Agent, { scope, tools }: Failure): (call?: Call) => boolean {
  if (scope === "workspace" || scope === "infrastructure") return () => true;
  const process = processOf(agent);
  const { context } = process.session;
  if (scope === "session") return () => isSessionAlive(agent, context);
  if (scope === "process") return () => agent.process === process;
  const { connections } = process.tools;
  const servers = agent.toolbox.tools.flatMap(({ name, server }) => (tools?.includes(name) ? (server ?? []) : []));
  const broken = [...connections.values()].filter(({ server }) => servers.length === 0 || servers.includes(server));
  return (call) =>
    agent.process === process &&
    (broken.length === 0 ||
      broken.some((old) => connections.get(old.server) === old && (call?.tool.server ?? old.server) === old.server));
}

function listenForCures({ lifecycle }: Agent, { scope, cured_by = [], tools }: Failure): () => boolean {
  const cures = [...(scope === "workspace" ? SCOPE_CURES.workspace : []), ...cured_by].filter(
    // Taking some other tool away cures nothing.
    (action) => action !== "disable_tool" || tools === undefined,
  );
  let cured = false;
  if (cures.length === 0) return () => false;
  const unsubscribe = lifecycle.subscribe((event) => {
    cured = event.kind === "intervention" && event.applied !== undefined && cures.includes(event.applied);
    if (cured) unsubscribe();
  });
  return () => cured;
}

function quickestCure({ scope, cured_by, tools, effect }: Failure): Remedy[] {
  const actions = curesOf(scope, cured_by).flat();
  const action = actions.find((one) => one !== "page_human") ?? actions[0];
  if (action === undefined) return [];
  const cure: Remedy[] =
    action === "disable_tool" && tools !== undefined ? tools.map((tool) => ({ action, args: { tool } })) : [{ action }];
  // An answer that is already late stays so when the cause ends, until the agent asks again.
  const waitsOn = "delay" in effect && effect.delay > WORTH_A_NUDGE_S && action !== "page_human";
  const interrupts =
    INTERRUPTING.includes(action) || (action === "mcp_restart" && tools?.every((tool) => mcpServerOf(tool)) === true);
  return waitsOn && !interrupts ? [...cure, { action: "nudge" }] : cure;
}

function callFailure({ effect, workedAround }: Failure, { tool, time_s }: Call): CallFailure | Delay {
  // A fixed time would give the fault away. The remainder serves as a random one, and spares a draw.
  const answer_s = time_s % MAX_ANSWER_S;
  if ("result" in effect) return { kind: "garbled", after_s: answer_s, summary: effect.result };
  if (!("error" in effect)) return delayOf(effect);
  const kind = effect.kind ?? classifyError(effect.error);
  return {
    kind: TRANSIENT_KINDS.includes(kind) ? "transient" : "permanent",
    after_s: kind === "timeout" ? TIMEOUT_S : answer_s,
    summary: fillIn(effect.error, tool.name),
    workedAround,
  };
}

function requestFailure({ effect }: Failure): RequestFailure | Delay {
  if ("result" in effect) return { error: effect.result, retried: false };
  if (!("error" in effect)) return delayOf(effect);
  return { error: effect.error, retried: TRANSIENT_KINDS.includes(effect.kind ?? classifyError(effect.error)) };
}

const delayOf = (effect: { hang: true } | { delay: Seconds }): Delay => ({
  delay_s: "delay" in effect ? effect.delay : Infinity,
});
