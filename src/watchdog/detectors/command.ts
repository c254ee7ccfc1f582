import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { setTimeout as sleep } from "node:timers/promises";
import { LIMITS } from "../../protocol/limits.js";
import { parseJson } from "../../text/json.js";
import type { Tick } from "../../protocol/alarm.js";
import { startTimeout, waitWithTimeout } from "../../live/timeout.js";
import { signalGroup } from "../../live/child-processes.js";
import { quote } from "../../text/format.js";
import { detectorError, MAX_OUTPUT_CHARACTERS, type Plugin, printable, timeoutMessage } from "./plugin.js";

const PROTOCOL_VERSION = 1;
/** How long a command may take to end by itself, and its pipes to drain. */
const GRACE_MS = 1000;
/** A command that also answers "start" just looks fast. Waiting after its first answer reveals the extra line. */
const FIRST_ANSWER_WAIT_MS = 50;
const ONE_LINE_ADVICE = 'Answer each "tick" with one line and "start" with none, and print all else to standard error.';
const FLUSH_ADVICE = "If it printed an answer, it must also flush standard output: in Python, print(..., flush=True).";

/** A detector in a process of its own, spoken to in JSON lines. */
export class CommandPlugin implements Plugin {
  private readonly child: ChildProcessWithoutNullStreams;
  private readonly kill: () => void;
  private readonly ended: Promise<void>;
  private waiting: { resolve(alarms: unknown): void; reject(reason: unknown): void } | undefined;
  private failure: Promise<never> | undefined;
  private reported = false;
  private closing = false;
  private answered = false;
  private partialLine = "";
  /** What it wrote to standard error since its last answer: shown with a failure, and forwarded otherwise. */
  private errorOutput = "";

  constructor(
    private readonly name: string,
    [program = "", ...args]: string[],
    folder: string,
    private readonly timeout_ms: number,
  ) {
    // In a process group of its own, so that whatever a wrapper script started ends with it.
    this.child = spawn(program, args, { cwd: folder, detached: true });
    this.kill = killWithThisThread(this.child.pid);
    this.ended = new Promise((resolve) => this.child.once("close", () => resolve()));
    this.child.on("error", (error: NodeJS.ErrnoException) => {
      const cause = error.code === "ENOENT" ? "there is no such program" : error.message;
      this.stopWith(`could not start ${quote(program)} in ${folder}: ${cause}`);
    });
    this.child.on("exit", (code, signal) => {
      this.kill();
      if (this.closing) return;
      const how = signal === null ? `exited with code ${code}` : `was ended by ${signal}`;
      this.stopWith(code === 0 ? `${how}; it must read on until its standard input closes` : how);
    });
    // A closed pipe means an exit or a hang, and each has its own message.
    this.child.stdin.on("error", () => undefined);
    this.child.stdout.setEncoding("utf8").on("data", (text: string) => this.read(text));
    this.child.stderr.setEncoding("utf8").on("data", (text: string) => {
      this.errorOutput += text;
      if (this.errorOutput.length > 2 * MAX_OUTPUT_CHARACTERS) this.forwardErrorOutput(MAX_OUTPUT_CHARACTERS);
    });
  }

  async start(run: object): Promise<void> {
    if (this.failure !== undefined) return this.report(this.failure);
    this.send({ type: "start", version: PROTOCOL_VERSION, ...run });
  }

  async tick({ t, events }: Tick): Promise<unknown> {
    const stopWaiting = startTimeout(this.timeout_ms, () => this.stopWith(this.describeTimeout()));
    try {
      if (this.failure !== undefined) return await this.report(this.failure);
      const alarms = await new Promise((resolve, reject) => {
        this.waiting = { resolve, reject };
        this.send({ type: "tick", t, events });
      });
      stopWaiting();
      if (!this.answered) await sleep(FIRST_ANSWER_WAIT_MS);
      this.answered = true;
      return this.failure === undefined ? alarms : await this.report(this.failure);
    } finally {
      stopWaiting();
    }
  }

  abort(reason: unknown): void {
    this.reported = true;
    void this.stop(() => reason);
  }

  fail(problem: string): Promise<never> {
    return this.report(this.stop(() => detectorError(this.name, problem, this.errorOutput)));
  }

  async close(): Promise<void> {
    this.closing = true;
    this.child.stdin.end();
    await this.waitForExit();
    this.kill();
    await this.waitForExit();
    for (const pipe of this.child.stdio) pipe?.destroy();
    if (this.failure === undefined) this.forwardErrorOutput();
    else if (!this.reported) await this.report(this.failure);
  }

  private send(message: object): void {
    this.child.stdin.write(`${JSON.stringify(message)}\n`);
  }

  private read(text: string): void {
    if (this.failure !== undefined) return;
    const lines = text.split("\n");
    lines[0] = this.partialLine + lines[0];
    if (lines[0].length > LIMITS.answer_characters)
      return this.stopWith(`answered with a line of over ${LIMITS.answer_characters} characters`);
    this.partialLine = lines.pop() ?? "";
    for (const line of lines) if (line.trim() !== "") this.readLine(line.trim());
  }

  private readLine(line: string): void {
    const { waiting } = this;
    if (waiting === undefined)
      return this.stopWith(`is out of step: no tick asked for ${quote(line)}. ${ONE_LINE_ADVICE}`);
    const answer = parseJson(line) as { alarms?: unknown } | null | undefined;
    if (answer?.alarms === undefined) {
      return this.stopWith(`answered nonsense: ${quote(line)} is not JSON such as {"alarms":[]}. ${ONE_LINE_ADVICE}`);
    }
    this.waiting = undefined;
    this.forwardErrorOutput();
    waiting.resolve(answer.alarms);
  }

  private describeTimeout(): string {
    const problem = timeoutMessage("answer", this.timeout_ms);
    if (this.partialLine.trim() !== "") return `${problem}. It printed ${quote(this.partialLine)} with no line end.`;
    return `${problem}. ${FLUSH_ADVICE}`;
  }

  private forwardErrorOutput(kept = 0): void {
    const length = this.errorOutput.length - kept;
    if (length === 0) return;
    process.stderr.write(printable(this.errorOutput.slice(0, length)));
    this.errorOutput = this.errorOutput.slice(length);
  }

  private stopWith(problem: string): void {
    void this.stop(() => detectorError(this.name, problem, this.errorOutput));
  }

  /** Only the first failure counts. Its error is built once the pipes have drained, so that it has all error output. */
  private stop(reason: () => unknown): Promise<never> {
    this.kill();
    this.failure ??= this.waitForExit().then(() => Promise.reject(reason()));
    const { waiting } = this;
    this.waiting = undefined;
    this.reported ||= waiting !== undefined;
    this.failure.catch((error: unknown) => waiting?.reject(error));
    return this.failure;
  }

  private report(failure: Promise<never>): Promise<never> {
    this.reported = true;
    return failure;
  }

  private waitForExit(): Promise<void> {
    return waitWithTimeout(this.ended, GRACE_MS);
  }
}

/**
 * Returns a function that kills a process group. A helper shell also kills it when its pipe from this thread closes,
 * which covers the cases in which no clean-up code runs: a terminated worker thread and SIGKILL.
 */
function killWithThisThread(pid: number | undefined): () => void {
  if (pid === undefined) return () => undefined;
  const script = `read -r _; kill -s KILL -- -${pid}`;
  const reaper = spawn("/bin/sh", ["-c", script], { detached: true, stdio: ["pipe", "ignore", "ignore"] });
  // Without a shell a command still ends with its host, or when it reads the end of its input.
  reaper.on("error", () => undefined);
  let killed = false;
  return () => {
    if (killed) return;
    killed = true;
    signalGroup(pid, "SIGKILL");
    reaper.kill("SIGKILL");
  };
}
