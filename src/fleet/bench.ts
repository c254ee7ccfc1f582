import type { Assignment } from "./assignment.js";
import type { Belongings } from "./belongings.js";
import type { Defence } from "./defences/defence.js";
import type { Inbox } from "./inbox.js";
import type { Session } from "./session.js";
import type { Tools } from "./tools.js";

/** What the loop works with. All its state is here, so it can be cancelled and begun again at any wait. */
export interface Bench {
  readonly agent: Belongings;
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

/** Only ever between steps: a long step renews nothing. */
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
