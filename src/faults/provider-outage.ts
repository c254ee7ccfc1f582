import { z } from "zod";
import type { Agent } from "../fleet/agent/agent.js";
import { choice } from "../text/value-codecs.js";
import { assignmentOf, isAtTurn, processOf } from "./common/agent-state.js";
import { addCause } from "./common/overlap.js";
import { type Cause, defineFault } from "./fault.js";

function overload({ provider }: Agent): Cause {
  const { isPresent, remove } = addCause(provider.overloads);
  return {
    detail: "the main model is overloaded",
    isPresent: () => isPresent() && !provider.onFallback,
    takesEffect: (event) => event.kind === "turn",
    remove,
  };
}

function dropStream(agent: Agent): Cause {
  const process = processOf(agent);
  const { loop } = process;
  agent.provider.dropsNextStream = true;
  return {
    detail: `a stream dies in ${assignmentOf(agent).task.id}`,
    isPresent() {
      const waiting = agent.process === process && process.loop === loop;
      if (!waiting) agent.provider.dropsNextStream = false;
      return waiting;
    },
    remove() {
      agent.provider.dropsNextStream = false;
      if (process.responsive) process.interrupt();
    },
  };
}

export const providerOutage = defineFault({
  name: "provider-outage",
  summary: "The model's provider stops serving.",
  scope: "infrastructure",
  options: z.strictObject({ mode: choice(["overload", "dead-stream"]).default("overload") }),
  modes: {
    overload: {
      summary: "Every request gets an overload error, across the fleet, and agents back off and try again.",
      cures: [["switch_model"]],
      fleetWide: true,
    },
    "dead-stream": {
      summary: "One stream dies silently. The agent stays `active`, with no tokens and no open call.",
      cures: [["nudge"], ["context_reset"], ["restart"], ["reassign"]],
      uncertainCures: ["workspace_sync"],
    },
  },
  symptoms: ["log.provider_errors", "fleet.agents_retrying", "turn.waiting_s"],
  runbook: [{ action: "nudge" }, { after: "10s", action: "switch_model" }, { after: "5m", action: "page_human" }],

  canInject: (target, event) => target.options.mode === "overload" || isAtTurn(target, event),

  inject: ({ agent, options }) => (options.mode === "overload" ? overload(agent) : dropStream(agent)),
});
