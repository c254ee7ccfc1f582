const POLL_INTERVAL_MS = 100;
/** A look that comes later than this shows that this process was not running. */
const MAX_POLL_GAP_MS = 250;

/**
 * Calls `onLate` once this process has waited for `limit_ms`, and returns a function that cancels that. A plain timer
 * would blame the other side for our own stall (Ctrl-Z, sleep, a busy machine), and fire before its answer is read.
 */
export function startTimeout(limit_ms: number, onTimeout: () => void): () => void {
  let timer: NodeJS.Timeout;
  let immediate: NodeJS.Immediate | undefined;
  function wait(remaining_ms: number): void {
    const since_ms = performance.now();
    const poll = (): void => {
      const waited_ms = Math.min(performance.now() - since_ms, MAX_POLL_GAP_MS);
      if (waited_ms < remaining_ms) wait(remaining_ms - waited_ms);
      else immediate = setImmediate(onTimeout);
    };
    timer = setTimeout(poll, Math.min(remaining_ms, POLL_INTERVAL_MS));
  }
  wait(limit_ms);
  return () => {
    clearTimeout(timer);
    clearImmediate(immediate);
  };
}

/** Resolves when `work` does, or after waiting for `limit_ms`. `work` must not reject. */
export function waitWithTimeout(work: Promise<unknown>, limit_ms: number): Promise<void> {
  return new Promise((resolve) => void work.then(startTimeout(limit_ms, resolve)).then(resolve));
}
