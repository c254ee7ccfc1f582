const POLL_INTERVAL_MS = 100;
/** A longer gap between polls means that this process was not running, so the excess is not counted. */
const MAX_POLL_GAP_MS = 250;

/**
 * Calls `onTimeout` after `limit_ms` of this process's running time, and returns a function that cancels the timeout. A
 * plain timer would count our own stalls (Ctrl-Z, sleep, a busy machine) against the other side, and could fire before
 * a response that has already arrived is read.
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
