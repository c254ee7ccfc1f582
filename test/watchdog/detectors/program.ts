import { spawn } from "node:child_process";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { AGENTS, inputsFor } from "./hosts.js";

const HOST = new URL("../../../dist/watchdog/detectors/host.js", import.meta.url).href;

/** Runs `body` in a process of its own, with `host` and `agents` at hand, for what takes a whole process to see. */
export function startProgram(folder, detectors, body, { inWorker = false, limit = "1h" } = {}) {
  const script = `
    import { isMainThread, Worker } from "node:worker_threads";
    import { DetectorHost } from ${JSON.stringify(HOST)};
    if (${inWorker} && isMainThread) {
      process.on("SIGINT", () => worker.terminate());
      const worker = new Worker(new URL(import.meta.url));
    } else {
      const host = new DetectorHost(${JSON.stringify(inputsFor(folder, detectors))});
      const agents = ${JSON.stringify(AGENTS)};
      ${body}
    }`;
  writeFileSync(join(folder, "program.mjs"), script);
  const env = { ...process.env, FLEET_CHAOS_DETECTOR_TIMEOUT: limit };
  const child = spawn(process.execPath, [join(folder, "program.mjs")], { env });
  onTestFinished(() => void child.kill("SIGKILL"));
  const output = { stdout: "", stderr: "" };
  child.stdout.on("data", (text) => (output.stdout += text));
  child.stderr.on("data", (text) => (output.stderr += text));
  return { child, output, ended: once(child, "close").then(([code]) => ({ code, ...output })) };
}
