// A consumer's settings are in simulated seconds here, and in real nanoseconds on the server.
import type { ConsumerConfig } from "nats";
import type { ConsumerSettings } from "../../sim/broker-and-cluster-interfaces.js";

export function toNanos(simulated_s: number, speed: number): number {
  return Math.round((simulated_s / speed) * 1e9);
}

export function toConfig(settings: ConsumerSettings, speed: number): Partial<ConsumerConfig> {
  return {
    ack_wait: toNanos(settings.ack_wait_s, speed),
    max_deliver: settings.max_deliver,
    max_ack_pending: settings.max_ack_pending,
    backoff: settings.backoff_s.map((wait_s) => toNanos(wait_s, speed)),
  };
}

export function toSettings(config: Partial<ConsumerConfig>, speed: number): ConsumerSettings {
  // Rounded to the millisecond, so that a value survives the round trip unchanged.
  const toSeconds = (nanos: number): number => Math.round((nanos * speed) / 1e6) / 1000;
  return {
    ack_wait_s: toSeconds(config.ack_wait ?? 0),
    max_deliver: config.max_deliver ?? -1,
    max_ack_pending: config.max_ack_pending ?? -1,
    backoff_s: (config.backoff ?? []).map(toSeconds),
  };
}
