// The module timeout's thread. When one call lasts too long, it ends the running JavaScript through an in-process
// inspector session, which opens no port.
import { parentPort, workerData } from "node:worker_threads";
import type { GuardData } from "./module-timeout.js";

const POLL_MS = 100;
// Node aborts when a timer's callback is interrupted, unless its stack of async ids is emptied first. Only its handling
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

const { call, limit_ms, workerTitle } = workerData as GuardData;
let previous = 0;
// Counting polls, not time, keeps a machine that slept from looking like a hang.
let polls = 0;
setInterval(() => {
  const current = Atomics.load(call, 0);
  polls = current === previous ? polls + 1 : 0;
  previous = current;
  if (current !== 0 && polls === Math.ceil(limit_ms / POLL_MS)) void interrupt();
}, POLL_MS);
parentPort?.postMessage("ready");

async function interrupt(): Promise<void> {
  const session = new (await import("node:inspector")).Session();
  const onReply = (id: number): void => {
    if (id !== REQUESTS.length) return;
    setImmediate(() => {
      session.disconnect();
      parentPort?.postMessage("interrupted");
    });
  };
  session.connectToMainThread();
  if (workerTitle === undefined) {
    for (const { id, method, params } of REQUESTS) session.post(method, params, () => onReply(id));
    return;
  }
  // A worker is reached through the main thread.
  session.on("NodeWorker.attachedToWorker", ({ params: { sessionId, workerInfo } }) => {
    if (!workerInfo.title.startsWith(workerTitle)) return;
    for (const request of REQUESTS) {
      session.post("NodeWorker.sendMessageToWorker", { sessionId, message: JSON.stringify(request) });
    }
  });
  session.on("NodeWorker.receivedMessageFromWorker", ({ params }) => onReply(JSON.parse(params.message).id));
  session.post("NodeWorker.enable", { waitForDebuggerOnStart: false });
}
