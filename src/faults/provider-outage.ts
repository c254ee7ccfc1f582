import { z } from "zod";
import { formatDuration } from "../text/format.js";
import { choice, durationRange } from "../text/value-codecs.js";
import { assignmentOf, isAtTurn, processOf } from "./common/agent-state.js";
import { curesOf, type Failure, injectFailure } from "./common/failure.js";
import { drawStrength, drawWording, NO_STRENGTH, NO_WORDING, STRENGTH, WORDING } from "./common/variation.js";
import { type Cause, defineFault, type FaultTarget } from "./fault.js";

const options = z.strictObject({
  mode: choice(["overload", "dead-stream", "stall", "no-first-reply", "usage-limit", "login-expired"]).default(
    "overload",
  ),
  stall: durationRange.default({ min: 180, max: 900 }).describe("In mode `stall`, how long an answer takes to begin"),
  window: durationRange.default({ min: 600, max: 2100 }).describe("In mode `usage-limit`, the time until it resets"),
  ...WORDING,
  ...STRENGTH,
});
type Target = FaultTarget<z.output<typeof options>>;

const always = (): boolean => true;
const OF_MAIN_MODEL = { scope: "infrastructure", cured_by: ["switch_model"] } satisfies Partial<Failure>;

const MODES: Record<Target["options"]["mode"], (target: Target) => Cause> = {
  overload(target) {
    const { strikes, detail } = drawStrength(target);
    const effect = { error: drawWording(target, "overloaded"), kind: "unavailable" } as const;
    return injectFailure(target, {
      ...OF_MAIN_MODEL,
      effect,
      strikes,
      detail: `the main model is overloaded${detail}`,
    });
  },

  "dead-stream"(target) {
    const process = processOf(target.agent);
    const { loop } = process;
    return injectFailure(target, {
      scope: "process",
      effect: { hang: true },
      strikes: always,
      isOver: () => process.loop !== loop,
      detail: `a stream dies in ${assignmentOf(target.agent).task.id}`,
    });
  },

  stall(target) {
    const { strikes, detail } = drawStrength(target);
    const delay = target.variation("stall").between(target.options.stall);
    const about = `the main model stalls for ${formatDuration(Math.round(delay))}${detail}`;
    return injectFailure(target, { ...OF_MAIN_MODEL, effect: { delay }, strikes, detail: about });
  },

  "no-first-reply"(target) {
    // Sessions begin too seldom to wait for one, so the agent begins one now, as a client does after an update.
    const process = processOf(target.agent);
    process.assignment?.save();
    process.replaceSession();
    // The loop still holds the old session, and cannot be restarted from within.
    target.agent.world.scheduler.after(0, () => process.responsive && process.interrupt());
    const detail = "a new session gets no reply";
    return injectFailure(target, { scope: "session", effect: { hang: true }, strikes: always, detail });
  },

  "usage-limit"(target) {
    const { scheduler } = target.agent.world;
    const left_s = target.variation("window").between(target.options.window);
    const until = scheduler.now + left_s;
    return injectFailure(target, {
      ...OF_MAIN_MODEL,
      effect: { error: drawWording(target, "usage_limit"), kind: "other" },
      strikes: always,
      isOver: () => scheduler.now >= until,
      detail: `the main model's usage limit is reached, for ${formatDuration(Math.round(left_s))}`,
    });
  },

  "login-expired"(target) {
    const effect = { error: drawWording(target, "login_expired"), kind: "forbidden" } as const;
    return injectFailure(target, { scope: "process", effect, strikes: always, detail: "the process's token expires" });
  },
};

export const providerOutage = defineFault({
  name: "provider-outage",
  summary: "The model's provider stops serving.",
  scope: "infrastructure",
  options,
  modes: {
    overload: {
      summary: "Requests get an overload error, across the fleet, and agents back off and try again.",
      cures: [["switch_model"]],
      fleetWide: true,
    },
    "dead-stream": {
      summary: "One stream dies silently. The agent stays `active`, with no tokens and no open call.",
      cures: [["nudge"], ["context_reset"], ["restart"], ["reassign"]],
      uncertainCures: ["workspace_sync"],
      ignores: [...NO_WORDING, ...NO_STRENGTH],
    },
    stall: {
      summary: "The model is silent for minutes, and then answers.",
      cures: [["switch_model"]],
      ignores: NO_WORDING,
    },
    "no-first-reply": {
      summary: "A new session's first request gets no reply, however often it is sent.",
      cures: curesOf("session"),
      ignores: [...NO_WORDING, ...NO_STRENGTH],
    },
    "usage-limit": {
      summary: "Every request is refused until the limit's window ends. The agent wakes, fails once and sleeps again.",
      cures: [["switch_model"]],
      endsByItself: true,
      ignores: NO_STRENGTH,
    },
    "login-expired": {
      summary: "The token that the process read at its start has expired, and every model refuses it.",
      cures: curesOf("process"),
      ignores: NO_STRENGTH,
    },
  },
  symptoms: ["log.provider_errors", "fleet.agents_retrying", "turn.waiting_s"],
  runbook: [
    { action: "nudge" },
    { after: "10s", action: "switch_model" },
    { after: "3m", action: "restart", note: "no model answers, so it is the session or the login" },
    { after: "5m", action: "page_human" },
  ],

  canInject: (target, event) => target.options.mode === "overload" || isAtTurn(target, event),

  inject(target) {
    const cause = MODES[target.options.mode](target);
    return target.options.mode === "dead-stream" ? { ...cause, cure: undefined } : cause;
  },
});
