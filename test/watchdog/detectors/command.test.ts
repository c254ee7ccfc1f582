import { execFileSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { setImmediate } from "node:timers/promises";
import { describe, expect, it, vi } from "vitest";
import { identifyProcess } from "../../../src/live/process-identity.js";
import { RunError } from "../../../src/protocol/errors.js";
import { DetectorHost } from "../../../src/watchdog/detectors/host.js";
import { itWithPython } from "../../support/python.js";
import { stall } from "../../support/stall.js";
import { AGENTS, firstTick, folderWith, hostIn, inputsFor, QUIET_TICK, setTimeLimit } from "./hosts.js";
import { startProgram } from "./program.js";

const SHELL = { mine: { command: ["sh", "mine.sh"] } };
const QUIET = `echo '{"alarms":[]}'`;
/** A child of the command that never reads its input. */
const HANG = "sleep 600 & echo $! > pid.part; mv pid.part pid; wait";
const AWAIT_WORD = "until [ -e word ]; do sleep 0.02; done";
const SAY_DONE = ": > done";

const shellHost = (script) => hostIn(folderWith({ "mine.sh": script }), SHELL);
const atTick = (code) => `while read -r line; do case $line in '{"type":"tick"'*) ${code};; esac; done`;

async function hangingPid(folder) {
  await vi.waitUntil(() => existsSync(join(folder, "pid")), 60_000);
  return Number(readFileSync(join(folder, "pid"), "utf8"));
}
/** Lets a command past `AWAIT_WORD`, and waits for its `SAY_DONE`. No timer of ours runs meanwhile. */
const letOn = (cwd) =>
  execFileSync("sh", ["-c", ": > word; until [ -e done ]; do sleep 0.02; done"], { cwd, timeout: 60_000 });
const endOf = (pid) => vi.waitUntil(() => identifyProcess(pid) === undefined, 60_000);

describe("a command", () => {
  it("serves many runs in one process, in its own folder, as JSON lines", async () => {
    const folder = folderWith({ "mine.sh": `tee input | ${atTick(QUIET)}` });
    const host = hostIn(folder, { mine: { ...SHELL.mine, params: { limit: 5 } } });
    const tick = { t: 10, events: [{ type: "log", message: "two\nlines, é" }] };
    expect([await firstTick(host, tick), await firstTick(host, tick)]).toEqual([[], []]);
    await host.close();
    const run = [
      { type: "start", version: 1, agents: AGENTS, params: { limit: 5 } },
      { type: "tick", ...tick },
    ];
    const lines = readFileSync(join(folder, "input"), "utf8").trimEnd().split("\n");
    expect(lines.map((line) => JSON.parse(line))).toEqual([...run, ...run]);
  });

  it("may answer in pieces, with a BOM, CRLF and empty lines", async () => {
    const pieces = String.raw`printf '\357\273\277{"alarms":[{"agent":"cto","reason":"\303'; sleep 0.1
      printf '\251","diagnosis":"unknown"}]}\r\n\r\n'`;
    expect(await firstTick(shellHost(atTick(pieces)))).toEqual([{ agent: "cto", diagnosis: "unknown", reason: "é" }]);
  });

  it.each([
    ["echo 'no licence' >&2; exit 4", /exited with code 4\n {2}no licence$/],
    ["true", /exited with code 0; it must read on/],
    [atTick("kill -s SEGV $$"), /was ended by SIGSEGV/],
    [atTick("echo why >&2; echo thinking"), /answered nonsense: "thinking" is not JSON.*\n {2}why$/],
    [atTick("echo '[]'"), /answered nonsense: "\[\]"/],
    [atTick(`echo '{"alarms":null}'`), /answered nonsense: null is not a list/],
    [atTick(`printf '{"alarms":[]}\\n{"alarms":[]}\\n'`), /out of step/],
    [atTick(`yes | tr -d '\\n'`), /a line of over 4000000 characters/],
  ])("fails with its own error output: %s", async (script, message) => {
    const error = await firstTick(shellHost(script)).catch((error) => error);
    expect(error).toBeInstanceOf(RunError);
    expect(error.message).toMatch(/^Detector "mine" /);
    expect(error.message).toMatch(message);
  });

  it("runs as it was written, where a record holds it without its absolute paths", async () => {
    const script = join(folderWith({ "mine.sh": atTick(QUIET) }), "mine.sh");
    const host = new DetectorHost({ ...inputsFor(folderWith({}), SHELL), detectorCommands: { mine: ["sh", script] } });
    expect(await firstTick(host).finally(() => host.close())).toEqual([]);
  });

  it("fails when there is no such program", async () => {
    const host = hostIn(folderWith({}), { mine: { command: ["./missing"] } });
    await expect(firstTick(host)).rejects.toThrow(/could not start ".\/missing" in .*: there is no such program/);
  });

  it("is found out by the end if it answers `start` too, however slowly", async () => {
    const folder = folderWith({
      "mine.sh": `read -r start; ${QUIET}; read -r tick; ${AWAIT_WORD}; ${QUIET}; ${SAY_DONE}`,
    });
    const host = hostIn(folder, SHELL);
    await firstTick(host);
    const closed = expect(host.close()).rejects.toThrow(/out of step/);
    await setImmediate();
    letOn(folder);
    await closed;
  });

  it("is not blamed when it has answered, and this process stalled for longer than the limit", async () => {
    setTimeLimit("500ms");
    const folder = folderWith({ "mine.sh": atTick(`${AWAIT_WORD}; ${QUIET}; ${SAY_DONE}`) });
    const [detect] = await hostIn(folder, SHELL).start(AGENTS);
    // Timers come next in the event loop, before any pipe is read.
    await setImmediate();
    const answer = detect(QUIET_TICK);
    letOn(folder);
    stall(600);
    expect(await answer).toEqual([]);
  });

  itWithPython("gets a hint when it forgot to flush", async () => {
    setTimeLimit("500ms");
    const script = `import sys\nfor line in sys.stdin:\n  if "tick" in line: print('{"alarms":[]}')`;
    const host = hostIn(folderWith({}), { mine: { command: ["python3", "-E", "-c", script] } });
    await expect(firstTick(host)).rejects.toThrow(/did not answer within 500ms.*flush=True/);
  });

  it("may print to standard error, which is passed on", async () => {
    const write = vi.spyOn(process.stderr, "write").mockReturnValue(true);
    const host = shellHost(atTick(`echo debugging >&2; ${QUIET}`));
    await firstTick(host).finally(() => host.close());
    const written = write.mock.calls.join("");
    write.mockRestore();
    expect(written).toBe("debugging\n");
  });

  it("ends with its children when the host closes", async () => {
    const folder = folderWith({ "mine.sh": HANG });
    const host = hostIn(folder, SHELL);
    await host.start(AGENTS);
    const pid = await hangingPid(folder);
    await host.close();
    await endOf(pid);
  });

  it("ends at once when the run is interrupted", async () => {
    setTimeLimit("1h");
    const folder = folderWith({ "mine.sh": HANG });
    const interrupt = new AbortController();
    const [detect] = await hostIn(folder, SHELL).start(AGENTS, interrupt.signal);
    const answer = detect(QUIET_TICK);
    const pid = await hangingPid(folder);
    interrupt.abort(new Error("interrupted"));
    await expect(answer).rejects.toThrow("interrupted");
    await endOf(pid);
  });

  it.each([
    ["its worker is terminated", "SIGINT", true],
    ["we are killed", "SIGKILL", false],
  ])("ends when %s", async (_, signal, inWorker) => {
    const folder = folderWith({ "mine.sh": `read -r start; ${HANG}` });
    const body = "await (await host.start(agents))[0]({ t: 10, events: [] });";
    const { child } = startProgram(folder, SHELL, body, { inWorker });
    const pid = await hangingPid(folder);
    child.kill(signal);
    await endOf(pid);
  });
});
