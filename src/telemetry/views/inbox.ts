import { type InboxEvent, STATUS_EVERY_S } from "../../protocol/telemetry.js";
import { MISSING_AFTER } from "./deduplicate.js";
import { Topic } from "./topics.js";

/** What the broker says of one agent's inbox. */
export class InboxView {
  latest: InboxEvent | undefined;
  /** Since when no `inbox` event has gone missing. */
  unbrokenSince = 0;

  /** Returns the topics that have changed. */
  observe(inbox: InboxEvent): number {
    const before = this.latest;
    const since_s = inbox.t - (before?.t ?? -Infinity);
    if (since_s < 0) return 0;
    if (since_s > MISSING_AFTER * STATUS_EVERY_S) this.unbrokenSince = inbox.t;
    this.latest = inbox;
    return before !== undefined && sameFigures(before, inbox) ? Topic.inbox : Topic.inbox | Topic.queue;
  }
}

function sameFigures(one: InboxEvent, other: InboxEvent): boolean {
  return (
    one.num_pending === other.num_pending &&
    one.num_ack_pending === other.num_ack_pending &&
    one.num_redelivered === other.num_redelivered &&
    one.num_exhausted === other.num_exhausted &&
    one.ack_wait_s === other.ack_wait_s &&
    one.max_deliver === other.max_deliver
  );
}
