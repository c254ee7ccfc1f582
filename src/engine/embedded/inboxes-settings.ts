// What JetStream makes of a consumer's settings.
import type { ConsumerSettings } from "../ports.js";

/** The first backoff value overwrites the ack wait, whatever was asked for. */
export function inForce(asked: ConsumerSettings): ConsumerSettings {
  return { ...asked, backoff_s: [...asked.backoff_s], ack_wait_s: asked.backoff_s[0] ?? asked.ack_wait_s };
}

/** A field that is undefined stays as it is. */
export function changed(settings: ConsumerSettings, change: Partial<ConsumerSettings>): ConsumerSettings {
  return inForce({
    ack_wait_s: change.ack_wait_s ?? settings.ack_wait_s,
    max_deliver: change.max_deliver ?? settings.max_deliver,
    max_ack_pending: change.max_ack_pending ?? settings.max_ack_pending,
    backoff_s: change.backoff_s ?? settings.backoff_s,
  });
}

/** The rule, and the words, of nats-server before 2.10.23. */
export function refusalOf({ backoff_s, max_deliver }: ConsumerSettings): string | undefined {
  return backoff_s.length > 0 && max_deliver <= backoff_s.length
    ? "max deliver is required to be > length of backoff values"
    : undefined;
}

/** How long a message's `count`th delivery may go without an ack or a renewal. */
export function ackWaitOf({ ack_wait_s, backoff_s }: ConsumerSettings, count: number): number {
  return backoff_s.length === 0 ? ack_wait_s : (backoff_s[Math.min(count, backoff_s.length) - 1] ?? ack_wait_s);
}
