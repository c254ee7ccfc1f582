import { onTestFinished, vi } from "vitest";

/** This process does nothing for so long, as on a busy machine or after Ctrl-Z. It costs no CPU. */
export function stall(duration_ms: number) {
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, duration_ms);
}

/** For the rest of the test, timers and the wall clock move only when told to. */
export function useFakeTime() {
  vi.useFakeTimers();
  const ticking = performance.now.bind(performance);
  let lost_ms = 0;
  const now = vi.spyOn(performance, "now").mockImplementation(() => ticking() + lost_ms);
  onTestFinished(() => {
    now.mockRestore();
    vi.useRealTimers();
  });
  return {
    pass: (duration_ms: number) => vi.advanceTimersByTime(duration_ms),
    /** Time passes, and no timer runs. */
    stall: (duration_ms: number) => void (lost_ms += duration_ms),
  };
}
