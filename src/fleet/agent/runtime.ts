import type { AgentParts } from "./persistent-parts.js";
import type { Assignment } from "../tasks/assignment.js";
import type { DefenceHooks } from "../defences/hooks.js";
import type { Inbox } from "../tasks/inbox.js";
import type { Session } from "../model/session.js";
import type { ToolRunner } from "../tools/runner.js";

/**
 * The part of a process that the loop and the defences may use. The loop keeps all its state here, so it can be
 * cancelled at any wait and started again.
 */
export interface AgentRuntime {
  readonly agent: AgentParts;
  readonly inbox: Inbox;
  readonly tools: ToolRunner;
  readonly session: Session;
  readonly defences: readonly DefenceHooks[];
  assignment: Assignment | undefined;
  /** Set while a remedy keeps the agent from its next step. */
  readonly paused: Pause | undefined;
  readonly responsive: boolean;
  replaceSession(): void;
}

export interface Pause {
  onEnd?: (value: unknown) => void;
}

/** Restarts the ack wait of every message held. The loop does so only between steps, so a long step can time out. */
export function renewMessages({ assignment, inbox }: AgentRuntime): void {
  assignment?.renew();
  inbox.renew();
}

/** Lets time pass, and records it as wasted. */
export function* wasteTime({ agent }: AgentRuntime, time_s: number): Generator<number, void, unknown> {
  agent.ledger.currentKind = "wasted";
  yield time_s;
  agent.ledger.record("wasted");
}
