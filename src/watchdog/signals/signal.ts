import { Topic } from "./topics.js";
import type { AgentView } from "./view.js";

export type SignalValue = number | string | boolean;

/**
 * What time does to a signal while none of its topics changes. An `age` rises, by no more than the time that passes.
 * So does a `clock`, whatever happens short of a rare event. A `tally` falls, and one that is `restless` may do anything.
 */
export type Drift = "none" | "age" | "clock" | "tally" | "restless";

export interface Signal {
  type: "number" | "string" | "boolean";
  /** Empty for a field of the latest event, which means what it does in the telemetry. */
  about: string;
  topics: number;
  drift: Drift;
  /** Undefined while the signal is absent. */
  read(view: AgentView, t: number): SignalValue | undefined;
}

type Define<T> = (topics: number, read: (view: AgentView, t: number) => T | undefined, about?: string) => Signal;

const definer =
  <T extends SignalValue>(type: Signal["type"], drift: Drift): Define<T> =>
  (topics, read, about = "") => ({ type, about, topics: topics | Topic.rare, drift, read });

export const number = definer<number>("number", "none");
export const text = definer<string>("string", "none");
export const flag = definer<boolean>("boolean", "none");
export const age = definer<number>("number", "age");
export const clock = definer<number>("number", "clock");
export const tally = definer<number>("number", "tally");
export const restless = definer<number>("number", "restless");

/** In whole seconds. */
export const since = (moment: number | undefined, t: number): number | undefined =>
  moment === undefined ? undefined : Math.floor(t - moment);
