// Breaks an endless loop on this thread, at no cost to calls that end. A `vm` timeout would start a thread for every
// call, and cannot reach code that runs after an `await`. Here one thread looks at a shared counter, and when that
// stands still it asks the inspector to end the running JavaScript, which opens no port.
import { once } from "node:events";
import { isMainThread, threadId, Worker } from "node:worker_threads";

const IDLE = 0;
/** The thread's own timer reports a wait that never ends. The guard acts only when that timer is this late. */
const GRACE_MS = 1000;

// Node aborts when a timer's callback is cut short, unless its stack of async ids is emptied first. Only its handling
// of an uncaught exception does that.
const EMPTY_ASYNC_STACK = `
process.setUncaughtExceptionCaptureCallback(() => {});
process._fatalException(new Error("A detector hung."));
process.setUncaughtExceptionCaptureCallback(null);
`;
const REQUESTS = [
  { id: 1, method: "Runtime.evaluate", params: { expression: EMPTY_ASYNC_STACK } },
  { id: 2, method: "Runtime.terminateExecution" },
];

// It counts looks and not time, so that a machine that slept does not seem to have hung.
const GUARD = `
const { parentPort, workerData: { call, patience_ms, title, requests } } = require("node:worker_threads");
const LOOK_EVERY_MS = 100;
let seen, looks;
setInterval(() => {
  const now = Atomics.load(call, 0);
  looks = now === seen ? looks + 1 : 0;
  seen = now;
  if (now !== ${IDLE} && looks === Math.ceil(patience_ms / LOOK_EVERY_MS)) interrupt();
}, LOOK_EVERY_MS);

function interrupt() {
  const session = new (require("node:inspector").Session)();
  const done = () => setImmediate(() => { session.disconnect(); parentPort.postMessage("broken"); });
  session.connectToMainThread();
  if (title === undefined) {
    for (const { id, method, params } of requests) session.post(method, params, () => id === requests.length && done());
    return;
  }
  session.on("NodeWorker.attachedToWorker", ({ params: { sessionId, workerInfo } }) => {
    if (!workerInfo.title.startsWith(title)) return;
    for (const request of requests) {
      session.post("NodeWorker.sendMessageToWorker", { sessionId, message: JSON.stringify(request) });
    }
  });
  session.on("NodeWorker.receivedMessageFromWorker", ({ params }) => {
    if (JSON.parse(params.message).id === requests.length) done();
  });
  session.post("NodeWorker.enable", { waitForDebuggerOnStart: false });
}
parentPort.postMessage("ready");
`;

export interface LoopGuard {
  /**
   * A call is due. Make it from a microtask of its own: ending the JavaScript unwinds the stack as far as that, past
   * every `catch` and `finally`.
   */
  enter(): void;
  leave(): void;
  close(): Promise<void>;
}

export async function startLoopGuard(timeout_ms: number, onBroken: () => void): Promise<LoopGuard> {
  const call = new Int32Array(new SharedArrayBuffer(Int32Array.BYTES_PER_ELEMENT));
  const title = isMainThread ? undefined : `[worker ${threadId}]`;
  const workerData = { call, patience_ms: timeout_ms + GRACE_MS, title, requests: REQUESTS };
  const thread = new Worker(GUARD, { eval: true, execArgv: [], workerData });
  await once(thread, "message");
  thread.on("message", onBroken);
  let calls = 0;
  return {
    enter: () => void Atomics.store(call, 0, (calls = (calls % 1e9) + 1)),
    leave: () => void Atomics.store(call, 0, IDLE),
    close: async () => void (await thread.terminate()),
  };
}
