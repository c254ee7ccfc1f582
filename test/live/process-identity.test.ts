import { spawn } from "node:child_process";
import { readFileSync } from "node:fs";
import { describe, expect, onTestFinished } from "vitest";
import { identifyProcess } from "../../src/live/process-identity.js";
import { itWithPython } from "../support/python.js";

describe.runIf(process.platform === "linux")("a process whose first thread has ended", () => {
  itWithPython("runs for as long as another thread does, which holds its ports and files", async () => {
    const script = `import ctypes, sys, threading
threading.Thread(target=sys.stdin.read).start()
ctypes.CDLL(None).pthread_exit(None)`;
    const child = spawn("python3", ["-c", script]);
    onTestFinished(() => void child.kill("SIGKILL"));
    await expect.poll(() => readFileSync(`/proc/${child.pid}/stat`, "utf8")).toMatch(/\) Z /);
    expect(identifyProcess(child.pid!)).toMatchObject({ pid: child.pid });
    child.kill("SIGKILL");
    await expect.poll(() => identifyProcess(child.pid!)).toBeUndefined();
  });
});
