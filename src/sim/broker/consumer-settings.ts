// How JetStream applies and checks a consumer's settings.
import { InputError } from "../../protocol/errors.js";
import type { ConsumerSettings } from "../broker-and-cluster-interfaces.js";

/** The first backoff value overwrites the ack wait, whatever was asked for. */
export function effectiveSettings(asked: ConsumerSettings): ConsumerSettings {
  return { ...asked, backoff_s: [...asked.backoff_s], ack_wait_s: asked.backoff_s[0] ?? asked.ack_wait_s };
}

/** A field that is undefined stays as it is. */
export function applyChange(settings: ConsumerSettings, change: Partial<ConsumerSettings>): ConsumerSettings {
  return effectiveSettings({
    ack_wait_s: change.ack_wait_s ?? settings.ack_wait_s,
    max_deliver: change.max_deliver ?? settings.max_deliver,
    max_ack_pending: change.max_ack_pending ?? settings.max_ack_pending,
    backoff_s: change.backoff_s ?? settings.backoff_s,
  });
}

/** A server would take a 0 for "the default", which is in real time and is never what was meant. */
export function findInvalidSetting(settings: ConsumerSettings): string | undefined {
  const { ack_wait_s, backoff_s, max_deliver, max_ack_pending } = settings;
  if (![ack_wait_s, ...backoff_s].every((wait_s) => wait_s >= 0.001)) return "an ack wait must be 1ms or more";
  const isLimit = (limit: number): boolean => Number.isInteger(limit) && (limit > 0 || limit === -1);
  return isLimit(max_deliver) && isLimit(max_ack_pending) ? undefined : "a limit must be 1 or more, or -1 for none";
}

/** The rule for backoff, and its words, are those of nats-server before 2.10.23. */
export function findRefusal(settings: ConsumerSettings): string | undefined {
  const { backoff_s, max_deliver } = settings;
  const tooLong = backoff_s.length > 0 && max_deliver <= backoff_s.length;
  return (
    findInvalidSetting(settings) ?? (tooLong ? "max deliver is required to be > length of backoff values" : undefined)
  );
}

export function refusedConfigError(refusal: string): InputError {
  return new InputError(`The broker refused the fleet's inbox settings: ${refusal}.`);
}

/** How long a message's `count`th delivery may go without an ack or a renewal. */
export function ackWaitOf({ ack_wait_s, backoff_s }: ConsumerSettings, count: number): number {
  return backoff_s.length === 0 ? ack_wait_s : (backoff_s[Math.min(count, backoff_s.length) - 1] ?? ack_wait_s);
}
