import type { AgentParts } from "./parts.js";
import type { Assignment } from "../tasks/assignment.js";
import type { DefenceHooks } from "../defences/hooks.js";
import type { Inbox } from "../tasks/inbox.js";
import type { Session } from "../model/session.js";
import type { ToolRunner } from "../tools/runner.js";

/**
 * A process as the loop and the defences see it: their workbench. The loop keeps all its state here, so it can be
 * cancelled at any wait and begun again.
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

/** Spends time on something that is no part of a task. */
export function* wasteTime({ agent }: AgentRuntime, time_s: number): Generator<number, void, unknown> {
  agent.ledger.currentKind = "wasted";
  yield time_s;
  agent.ledger.record("wasted");
}
