// Interrupts an endless loop on this thread, at no cost to calls that return. A `vm` timeout would start a thread for
// every call, and does not cover code that runs after an `await`.
import { once } from "node:events";
import { isMainThread, threadId, Worker } from "node:worker_threads";

/** A promise that never settles is reported by the caller's own timer. The guard acts only if that is this late. */
const GRACE_MS = 1000;

export interface GuardData {
  /** Shared with the guard's thread: a number that identifies the call under way, or 0 between calls. */
  call: Int32Array;
  limit_ms: number;
  /** How the inspector names the guarded thread, unless that is the main one. */
  workerTitle: string | undefined;
}

export interface ModuleTimeout {
  /**
   * Starts timing a call. Make the call from a microtask of its own: an interruption unwinds the whole stack, past
   * every `catch` and `finally`.
   */
  enter(): void;
  leave(): void;
  close(): Promise<void>;
}

export async function startModuleTimeout(timeout_ms: number, onInterrupted: () => void): Promise<ModuleTimeout> {
  const call = new Int32Array(new SharedArrayBuffer(Int32Array.BYTES_PER_ELEMENT));
  const workerTitle = isMainThread ? undefined : `[worker ${threadId}]`;
  const workerData: GuardData = { call, limit_ms: timeout_ms + GRACE_MS, workerTitle };
  const thread = new Worker(new URL("./module-timeout-thread.js", import.meta.url), { execArgv: [], workerData });
  await once(thread, "message");
  thread.on("message", onInterrupted);
  let calls = 0;
  return {
    enter: () => void Atomics.store(call, 0, (calls = (calls % 1e9) + 1)),
    leave: () => void Atomics.store(call, 0, 0),
    close: async () => void (await thread.terminate()),
  };
}
