import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { PACKAGE_ROOT } from "../../src/package.js";
import { itWithPython } from "../support/python.js";
import { AGENTS, hostIn } from "../watchdog/detectors/hosts.js";

const FOLDER = join(PACKAGE_ROOT, "examples", "detectors");

async function started(spec) {
  const [detect] = await hostIn(FOLDER, { example: spec }).start(AGENTS);
  return (t, ...events) => detect({ t, events: events.flat().map((event) => ({ agent: "cto", t, ...event })) });
}

const step = (event_type, fields) => ({ type: "step", event_type, session_id: "s", trace_id: "task", ...fields });
const heartbeat = (status) => ({ type: "heartbeat", status });

describe("mcp-down.ts", () => {
  const status = (github, hub = "connected") => ({
    type: "status",
    mcp_status: {
      connections: [
        { server: "github", status: github },
        { server: "agent-hub", status: hub },
      ],
    },
  });
  const call = (tool_name) => step("tool_call", { call_id: "1", tool_name });
  const github = [{ agent: "cto", diagnosis: "mcp-drop", args: { server: "github" } }];

  it("names a disconnected server until it is back, and no server when several are down", async () => {
    const tick = await started({ module: "mcp-down.ts" });
    expect(await tick(10, status("disconnected"))).toMatchObject(github);
    expect(await tick(20)).toMatchObject(github);
    expect((await tick(30, status("disconnected", "disconnected"))).map(({ args }) => args)).toEqual([undefined]);
    expect(await tick(40, status("connected"))).toEqual([]);
  });

  it.each(["tool_result", "turn"])("names a server that leaves a call open, until the next %s", async (next) => {
    const tick = await started({ module: "mcp-down.ts", params: { call_limit_s: 60 } });
    await tick(10, call("mcp__github__get_issue"), { ...call("Bash"), agent: "backend-1" });
    expect(await tick(70)).toEqual([]);
    expect(await tick(80)).toMatchObject(github);
    expect(await tick(90, step(next, { call_id: "1" }))).toEqual([]);
  });
});

describe("stall.py", () => {
  const spec = { command: ["python3", "stall.py"], params: { limit_s: 100 } };
  const stalled = [{ agent: "cto", diagnosis: "reasoning-loop" }];

  itWithPython("alarms while a busy agent makes no call, and counts neither idle time nor an open call", async () => {
    const tick = await started(spec);
    expect(await tick(500, heartbeat("idle"))).toEqual([]);
    expect(await tick(600, heartbeat("active"), step("turn"))).toEqual([]);
    expect(await tick(610)).toMatchObject(stalled);
    expect(await tick(620, step("tool_call", { call_id: "1" }))).toEqual([]);
    expect(await tick(2000)).toEqual([]);
    expect(await tick(2010, step("tool_result", { call_id: "1" }))).toEqual([]);
    expect(await tick(2120)).toMatchObject(stalled);
  });

  itWithPython("forgets a call that got no result", async () => {
    const tick = await started(spec);
    await tick(10, heartbeat("active"), step("tool_call", { call_id: "1" }));
    expect(await tick(500, step("turn"))).toEqual([]);
    expect(await tick(610)).toMatchObject(stalled);
  });
});

describe("the loop detectors", () => {
  /** Each word is a call: a letter for its arguments, then its result, which is an error if it ends in `!`. */
  const calls = (words) =>
    words
      .split(" ")
      .flatMap((word, i) => [
        step("tool_call", { call_id: `${i}`, tool_name: "Bash", tool_args: { command: word[0] } }),
        step("tool_result", { call_id: `${i}`, tool_result_summary: word.slice(1), is_error: word.endsWith("!") }),
      ]);
  const times = (count, words) => Array(count).fill(words).join(" ");

  it.each([
    ["gemini-cli", "x a1 a2 a3 a4 a5"],
    ["gemini-cli", times(5, "a b")],
    ["gemini-cli", `x y ${times(5, "a b c d e")}`],
    ["openhands", "x a a a a"],
    ["openhands", "a1 a2! a3! a4!"],
    ["openhands", "x a b a b a b"],
    ["crush", "a b a c a d a e a a"],
    ["crush", times(6, "a")],
  ])("%s alarms at the last call of %s, and not before", async (name, words) => {
    const tick = await started({ module: `${name}.ts` });
    expect(await tick(10, calls(words).slice(0, -2))).toEqual([]);
    expect(await tick(20, calls(words).slice(-2))).toMatchObject([{ agent: "cto", diagnosis: "tool-loop" }]);
  });

  it.each([
    ["gemini-cli", times(5, "a b c d e f")],
    ["gemini-cli", "a a a a b a"],
    ["gemini-cli", "a a a a a b"],
    ["openhands", "a1 a2 a3 a4 a5 a6"],
    ["openhands", "a! b! a!"],
    ["openhands", times(3, "a b c")],
    ["crush", "a1 a2 a3 a4 a5 a6"],
    ["crush", times(6, "a b")],
  ])("%s is quiet after %s", async (name, words) => {
    const tick = await started({ module: `${name}.ts` });
    expect(await tick(10, calls(words))).toEqual([]);
  });

  it.each([step("turn", { session_id: "new" }), step("turn", { trace_id: "next" }), heartbeat("idle")])(
    "hold an alarm until %j",
    async (event) => {
      const tick = await started({ module: "crush.ts" });
      await tick(10, calls(times(6, "a")));
      expect(await tick(20, step("turn"), heartbeat("active"))).toHaveLength(1);
      expect(await tick(30, event)).toEqual([]);
    },
  );
});
