import type { AgentParts } from "./parts.js";
import type { Assignment } from "../tasks/assignment.js";
import type { Defence } from "../defences/defence.js";
import type { Inbox } from "../tasks/inbox.js";
import type { Session } from "../model/session.js";
import type { Tools } from "../tools/runner.js";

/**
 * A process as the loop and the defences see it: their workbench. The loop keeps all its state here, so it can be
 * cancelled at any wait and begun again.
 */
export interface Bench {
  readonly agent: AgentParts;
  readonly inbox: Inbox;
  readonly tools: Tools;
  readonly session: Session;
  readonly defences: readonly Defence[];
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
export function renew({ assignment, inbox }: Bench): void {
  assignment?.renew();
  inbox.renew();
}

/** Spends time on something that is no part of a task. */
export function* waste({ agent }: Bench, time_s: number): Generator<number, void, unknown> {
  agent.ledger.underWay = "wasted";
  yield time_s;
  agent.ledger.book("wasted");
}
