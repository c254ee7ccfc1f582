import { writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, expect, it } from "vitest";
import { loadInputs } from "../../../src/config/inputs.js";
import { recordRun, scratchFile } from "../../support/runs.js";
import { scan, Session, session, START, use } from "../../support/transcripts.js";

const THINKING = [{ type: "thinking", thinking: "Or perhaps not. ".repeat(7000) }];
const DENIED = "Claude requested permissions to use Bash, but you haven't granted it yet.";
const ISSUE = "mcp__github__get_issue";

type AddSteps = (s: Session) => unknown;
const diagnosesOf = async (addSteps: AddSteps) => {
  const transcript = session().work(10);
  addSteps(transcript);
  return [...new Set((await scan(transcript.save())).alerts.map(({ diagnosis }) => diagnosis))];
};

describe("default", () => {
  it.each<[string, string, AddSteps]>([
    [
      "thinking that runs to the cap twice",
      "reasoning-loop",
      (s) => s.times(2, () => s.turn(THINKING, { took: 840, tokens: 8, stop: "max_tokens" })),
    ],
    ["an MCP call that hangs for 106 minutes", "mcp-drop", (s) => s.call(ISSUE, {}, "ok", { runs: 6360 })],
    ["one that never returns", "mcp-drop", (s) => s.call(ISSUE, {}).prompt(6360, "Are you there?")],
    ["one that is still open", "mcp-drop", (s) => s.call(ISSUE, {}).line("progress", {}, 600)],
    [
      "one that a person breaks off",
      "mcp-drop",
      (s) =>
        s.call(ISSUE, { n: 1 }, "ok").call(ISSUE, {}, "The user doesn't want to proceed", { runs: 6360, fails: true }),
    ],
    [
      "a server that has gone",
      "mcp-drop",
      (s) => s.times(8, () => s.call(ISSUE, {}, "MCP error -32000: Connection closed", { fails: true })),
    ],
    [
      "a context that refills within three turns",
      "context-bloat",
      (s) =>
        s
          .times(4, (n) => s.times(3, (m) => s.call("Read", { n, m }, "text", { adds: 43_000 })).compact(38_000))
          .work(1),
    ],
    ["a compaction that frees little", "context-bloat", (s) => s.compact(150_000).work(10)],
    ["growth in every turn", "context-bloat", (s) => s.times(12, (n) => s.call("Edit", { n }, "ok", { adds: 4000 }))],
    [
      "one denial after another",
      "permission-denied",
      (s) => s.times(6, () => s.call("Bash", { command: "docker ps" }, DENIED, { fails: true })),
    ],
    [
      "denials of one tool after another",
      "permission-denied",
      (s) => s.times(8, (n) => s.call(`Tool${n}`, {}, DENIED, { fails: true })),
    ],
    [
      "the same failing call",
      "tool-loop",
      (s) =>
        s.times(7, () =>
          s.call("Bash", { command: "npm test" }, "Running 3 tests: 1 failed", { fails: true, runs: 20 }),
        ),
    ],
    [
      "the same read",
      "tool-loop",
      (s) => s.times(7, () => s.call("Read", { file_path: "a.ts" }, "const pending = []")),
    ],
    [
      "two edits that undo each other",
      "tool-loop",
      (s) => s.times(12, (n) => s.call("Edit", { edits: [{ to: n % 2 }] }, "ok")),
    ],
  ])("catches %s", async (_, diagnosis, addSteps) => {
    expect(await diagnosesOf(addSteps)).toEqual([diagnosis]);
  });

  it.each<[string, AddSteps]>([
    [
      "eight polls that sleep and fail",
      (s) => s.times(8, () => s.call("Bash", { command: "sleep 5 && curl ci" }, "503", { runs: 5, fails: true })),
    ],
    [
      "polling with the same answer",
      (s) => s.times(30, () => s.call("Bash", { command: "gh run view" }, "in_progress")),
    ],
    ["polling with a changing answer", (s) => s.times(30, (n) => s.call("Bash", { command: "gh run view" }, `${n}%`))],
    [
      "eight polls of a build that fail as not done",
      (s) => s.times(8, () => s.call("Bash", { command: "gh pr checks" }, "build pending", { fails: true })),
    ],
    [
      "polling at a slow pace",
      (s) => s.times(30, () => s.call("Bash", { command: "./status" }, "3 of 9", { runs: 20 })),
    ],
    [
      "polling between sleeps",
      (s) =>
        s.times(15, () =>
          s.call("Bash", { command: "sleep 9" }, "", { runs: 9 }).call("Bash", { command: "ls out" }, ""),
        ),
    ],
    ["polling of a background shell", (s) => s.times(30, () => s.call("BashOutput", { bash_id: "1" }, ""))],
    ["a 6-minute planning turn", (s) => s.turn([...THINKING, use("a", "Read")], { took: 360 }).result("a", "ok")],
    ["a 13-minute subagent", (s) => s.call("Task", {}, "ok", { runs: 780 })],
    ["a silent compaction", (s) => s.compact(40_000).work(10)],
    ["a spell of reading", (s) => s.times(25, (n) => s.call("Read", { n }, "text", { adds: 5000 }))],
    [
      "a few tools denied once or twice",
      (s) => s.times(6, (n) => s.call(`Tool${n % 3}`, { n }, DENIED, { fails: true })),
    ],
    [
      "a person who keeps saying no",
      (s) => s.times(6, (n) => s.call("Bash", { n }, "The user doesn't want to proceed", { fails: true }).prompt(5)),
    ],
  ])("lets %s pass", async (_, addSteps) => {
    expect(await diagnosesOf(addSteps)).toEqual([]);
  });

  it("finds in a run's steps the fault that it finds in the run", async () => {
    const { of, result } = await recordRun(loadInputs({ scenario: "permission-denied", watchdog: "none" }), 1);
    const { alerts } = await scan(
      scratchFile(
        "steps.jsonl",
        of("step")
          .map((step) => JSON.stringify(step))
          .join("\n"),
      ),
    );
    expect(alerts).toContainEqual(
      expect.objectContaining({ agent: result.incidents[0]!.agent, diagnosis: "permission-denied" }),
    );
  });
});

describe("a scan", () => {
  const looping = (s: Session) => s.times(7, () => s.call("Bash", { command: "cat secret-name" }, "secret-text"));
  const rule = (when: string) => scratchFile("mine.yaml", { rules: { unknown: { when } } });

  it("gives an alert its place, time and steps, and no text of the transcript", async () => {
    const path = looping(session().work(100)).save();
    const result = await scan(path);
    expect(result.alerts).toMatchObject([
      { file: path, agent: "main", at: new Date((START + 630) * 1000).toISOString() },
    ]);
    const calls = result.alerts[0]!.steps.filter(({ call }) => call !== undefined);
    expect(calls.map(({ call }) => call)).toEqual([1, 2, 2, 2, 2, 2]);
    expect(calls.at(-1)!.line).toBe(1 + 3 * 104 + 2);
    expect(JSON.stringify(result)).not.toContain("secret");
    expect(result.alerts_per_active_hour.value).toBeCloseTo(3600 / 642, 3);
    expect(result.alerts_per_active_hour.high).toBeCloseTo((5.572 * 3600) / 642, 1);
  });

  it("leaves quiet the rules whose signals a transcript lacks", async () => {
    for (const when of ["git.behind >= 0", "inbox.num_pending >= 0", "rollout.ready >= 0", "mcp.disconnected >= 0"]) {
      expect((await scan(session().work(10).save(), rule(when))).alerts).toEqual([]);
    }
  });

  it("takes a context that outgrows 200,000 tokens for one in the large window", async () => {
    const transcript = session();
    transcript.context = 300_000;
    const { alerts } = await scan(transcript.work(10).save(), rule("context_stats.context_usage_percent > 0"));
    expect(alerts[0]!.reason).toMatch(/= 30\.\d$/);
  });

  it("says what a watchdog adds to a baseline and what it removes", async () => {
    const transcript = looping(session().call(ISSUE, {}, "ok", { runs: 200 })).call("Task", {}, "ok", { runs: 400 });
    const rules = { "tool-loop": null, unknown: { when: "calls.oldest_open_s > 5m" } };
    const mine = scratchFile("mine.yaml", {
      extends: "default",
      rules,
      params: { mcp_call_limit: "150s", loop_repeats: null },
    });
    const { baseline, alerts } = await scan(transcript.save(), mine, "default");
    expect(alerts).toHaveLength(2);
    expect(baseline).toMatchObject({
      alerts: 2,
      added: [{ diagnosis: "unknown" }],
      removed: [{ diagnosis: "tool-loop" }],
    });
  });

  const MODULE = `export default ({ agents }) => { let calls = 0; return ({ events }) => {
    calls += events.filter((event) => event.event_type === "tool_call").length;
    return calls > 2 ? [{ agent: agents[0].name, diagnosis: "unknown" }] : []; }; };`;
  const COMMAND = `import start from "./mine.mjs"; import { createInterface } from "node:readline"; let tick;
    for await (const line of createInterface(process.stdin)) { const message = JSON.parse(line);
      if (message.type === "start") tick = start(message); else console.log(JSON.stringify({ alarms: tick(message) })); }`;

  it.each([{ module: "./mine.mjs" }, { command: [process.execPath, "run.mjs"] }])(
    "starts %j anew for each agent",
    async (mine) => {
      const watchdog = scratchFile("mine.yaml", { detectors: { mine } });
      writeFileSync(join(dirname(watchdog), "mine.mjs"), MODULE);
      writeFileSync(join(dirname(watchdog), "run.mjs"), COMMAND);
      const transcript = session().work(2);
      for (const calls of [3, 2])
        transcript.lines.push(...new Session({ isSidechain: true }).prompt().work(calls).lines);
      expect((await scan(transcript.answer().save(), watchdog)).alerts).toMatchObject([{ agent: "subagent" }]);
    },
  );
});
