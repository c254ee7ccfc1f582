import { Topic } from "../../telemetry/views/topics.js";
import type { AgentView } from "../../telemetry/views/agent-view.js";

export type SignalValue = number | string | boolean;

/** What time alone does to a signal, from which follows how long a rule over it may rest. */
type Drift =
  | "none"
  /** It rises, by no more than the time that passes. An event of its topics may set it to anything. */
  | "age"
  /** As an age, but an event of its topics can only lower it, unless that event is `rare`. */
  | "clock"
  /** It falls. */
  | "tally"
  /** It may do anything. */
  | "restless";

export interface Signal {
  type: "number" | "string" | "boolean";
  /** Empty for a field of the latest event, which means what it does in the telemetry. */
  about: string;
  /** The `Topic` bits of all that it reads. */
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
