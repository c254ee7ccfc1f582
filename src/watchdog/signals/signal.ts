import { Dependency } from "../../telemetry/views/change-flags.js";
import type { AgentView } from "../../telemetry/views/agent-view.js";

export type SignalValue = number | string | boolean;

/** How a signal changes when time passes with no event. This decides how long a false rule over it can be skipped. */
type TimeDependence =
  | "none"
  /** It rises by no more than the elapsed time. A change in its dependencies may set it to any value. */
  | "age"
  /** Like `age`, but a change in its dependencies can only lower it, unless that change is `catchAll`. */
  | "timer"
  /** It can only fall, as events leave its window. */
  | "windowCount"
  /** It may change in any way. */
  | "timeVarying";

export interface Signal {
  type: "number" | "string" | "boolean";
  /** Empty for a signal that is a field of the latest event, since it means the same as in the telemetry. */
  description: string;
  /** The `Dependency` flags of everything that `read` uses. */
  dependencies: number;
  timeDependence: TimeDependence;
  /** All the values that a text can have, if they are fixed. */
  values?: readonly string[];
  /** Values that a text often has, if it can have others too. */
  usualValues?: readonly string[];
  /** Set if its usual values are the fleet's names of this kind. */
  names?: "tools" | "servers";
  /** A number's bounds. By default it is 0 or more. */
  range?: { min?: number; max?: number };
  /** Undefined while the signal is absent. */
  read(view: AgentView, t: number): SignalValue | undefined;
}

type SignalFactory<T> = (
  dependencies: number,
  read: (view: AgentView, t: number) => T | undefined,
  description?: string,
  possible?: Pick<Signal, "values" | "usualValues" | "names" | "range">,
) => Signal;

const signalFactory =
  <T extends SignalValue>(type: Signal["type"], timeDependence: TimeDependence): SignalFactory<T> =>
  (dependencies, read, description = "", possible = {}) => ({
    type,
    description,
    dependencies: dependencies | Dependency.catchAll,
    timeDependence,
    read,
    ...possible,
  });

export const number = signalFactory<number>("number", "none");
export const text = signalFactory<string>("string", "none");
export const flag = signalFactory<boolean>("boolean", "none");
export const age = signalFactory<number>("number", "age");
export const timer = signalFactory<number>("number", "timer");
export const windowCount = signalFactory<number>("number", "windowCount");
export const timeVarying = signalFactory<number>("number", "timeVarying");

/** Rounded down to whole seconds. */
export const secondsSince = (moment: number | undefined, t: number): number | undefined =>
  moment === undefined ? undefined : Math.floor(t - moment);
