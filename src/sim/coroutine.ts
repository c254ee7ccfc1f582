import type { Scheduler, Timer } from "./scheduler.js";

/** Seconds to let pass, or a function that arranges for `resume` to be called. */
type Wait = number | ((resume: (value: unknown) => void) => void);

/** Simulated code that reads in order and can be cancelled wherever it waits. */
export type Routine<Result = void> = Generator<Wait, Result, unknown>;

export interface Cancellable {
  cancel(): void;
}

/** Starts the routine as the scheduler's next event. */
export function spawn(scheduler: Scheduler, routine: Routine): Cancellable {
  let cancelled = false;
  let timer: Timer;
  const resume = (value?: unknown): void => {
    if (cancelled) return;
    const next = routine.next(value);
    if (next.done === true || cancelled) return;
    if (typeof next.value === "number") timer = scheduler.after(next.value, resume);
    else next.value(resume);
  };
  timer = scheduler.after(0, resume);
  return {
    cancel(): void {
      cancelled = true;
      timer.cancel();
    },
  };
}

export function* waitFor<T>(arrange: (resume: (value: T) => void) => void): Routine<T> {
  return (yield arrange) as T;
}

/** Calls `action` after `first_s`, and then at every interval until it is cancelled. */
export function every(scheduler: Scheduler, first_s: number, interval_s: number, action: () => void): Cancellable {
  const fire = (): void => {
    timer = scheduler.after(interval_s, fire);
    action();
  };
  let timer = scheduler.after(first_s, fire);
  return { cancel: () => timer.cancel() };
}
