import { Dependency } from "../../telemetry/views/dependencies.js";
import type { AgentView } from "../../telemetry/views/agent-view.js";

export type SignalValue = number | string | boolean;

/** What time alone does to a signal, from which follows how long a rule over it may rest. */
type TimeDependence =
  | "none"
  /** It rises, by no more than the time that passes. An event of its topics may set it to anything. */
  | "age"
  /** As an age, but an event of its topics can only lower it, unless that event is `rare`. */
  | "timer"
  /** It falls. */
  | "windowCount"
  /** It may do anything. */
  | "timeVarying";

export interface Signal {
  type: "number" | "string" | "boolean";
  /** Empty for a field of the latest event, which means what it does in the telemetry. */
  description: string;
  /** The `Topic` bits of all that it reads. */
  dependencies: number;
  timeDependence: TimeDependence;
  /** Undefined while the signal is absent. */
  read(view: AgentView, t: number): SignalValue | undefined;
}

type SignalFactory<T> = (
  dependencies: number,
  read: (view: AgentView, t: number) => T | undefined,
  description?: string,
) => Signal;

const signalFactory =
  <T extends SignalValue>(type: Signal["type"], timeDependence: TimeDependence): SignalFactory<T> =>
  (dependencies, read, description = "") => ({
    type,
    description,
    dependencies: dependencies | Dependency.catchAll,
    timeDependence,
    read,
  });

export const number = signalFactory<number>("number", "none");
export const text = signalFactory<string>("string", "none");
export const flag = signalFactory<boolean>("boolean", "none");
export const age = signalFactory<number>("number", "age");
export const timer = signalFactory<number>("number", "timer");
export const windowCount = signalFactory<number>("number", "windowCount");
export const timeVarying = signalFactory<number>("number", "timeVarying");

/** In whole seconds. */
export const secondsSince = (moment: number | undefined, t: number): number | undefined =>
  moment === undefined ? undefined : Math.floor(t - moment);
