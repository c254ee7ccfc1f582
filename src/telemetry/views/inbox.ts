import { type InboxEvent, STATUS_EVERY_S } from "../../protocol/telemetry.js";
import { MISSING_AFTER_PERIODS } from "./deduplicate.js";
import { Dependency } from "./change-flags.js";

/** What the broker says of one agent's inbox. */
export class InboxView {
  latest: InboxEvent | undefined;
  /** The time since which no `inbox` event has been lost. */
  continuousSince = 0;

  /** Returns the changed `Dependency` flags. */
  observe(inbox: InboxEvent): number {
    const before = this.latest;
    const since_s = inbox.t - (before?.t ?? -Infinity);
    if (since_s < 0) return 0;
    if (since_s > MISSING_AFTER_PERIODS * STATUS_EVERY_S) this.continuousSince = inbox.t;
    this.latest = inbox;
    return before !== undefined && hasSameCounts(before, inbox)
      ? Dependency.inbox
      : Dependency.inbox | Dependency.inboxCounts;
  }
}

function hasSameCounts(one: InboxEvent, other: InboxEvent): boolean {
  return (
    one.num_pending === other.num_pending &&
    one.num_ack_pending === other.num_ack_pending &&
    one.num_redelivered === other.num_redelivered &&
    one.num_exhausted === other.num_exhausted &&
    one.ack_wait_s === other.ack_wait_s &&
    one.max_deliver === other.max_deliver
  );
}
