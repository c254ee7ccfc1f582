const LOOK_EVERY_MS = 100;
/** A look that comes later than this shows that this process was not running. */
const LONGEST_LOOK_MS = 250;

/**
 * Calls `onLate` once this process has waited for `limit_ms`, and returns a function that cancels that. A plain timer
 * would blame the other side for our own stall (Ctrl-Z, sleep, a busy machine), and fire before its answer is read.
 */
export function afterWaiting(limit_ms: number, onLate: () => void): () => void {
  let timer: NodeJS.Timeout;
  let afterReading: NodeJS.Immediate | undefined;
  function wait(left_ms: number): void {
    const since_ms = performance.now();
    const look = (): void => {
      const waited_ms = Math.min(performance.now() - since_ms, LONGEST_LOOK_MS);
      if (waited_ms < left_ms) wait(left_ms - waited_ms);
      else afterReading = setImmediate(onLate);
    };
    timer = setTimeout(look, Math.min(left_ms, LOOK_EVERY_MS));
  }
  wait(limit_ms);
  return () => {
    clearTimeout(timer);
    clearImmediate(afterReading);
  };
}

/** Resolves when `work` does, or after waiting for `limit_ms`. `work` must not reject. */
export function doneOrLate(work: Promise<unknown>, limit_ms: number): Promise<void> {
  return new Promise((resolve) => void work.then(afterWaiting(limit_ms, resolve)).then(resolve));
}
