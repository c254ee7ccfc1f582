import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { Scorer } from "../../src/score/scorer.js";
import { startCli } from "../support/cli.js";
import { inputsFor, recordRun, scratchFile } from "../support/runs.js";

const step = (event_type, more) => ({
  type: "step",
  event_type,
  agent: "cto",
  session_id: "s",
  trace_id: "A",
  ...more,
});
const turn = (more = {}) => step("turn", { cost_usd: 0.1, stop_reason: "tool_use", ...more });
const run = (command, more = {}, result = {}) => [
  turn(more),
  step("tool_call", { call_id: "c", tool_name: "Bash", tool_args: { command }, ...more }),
  step("tool_result", { call_id: "c", tool_name: "Bash", ...more, ...result }),
];
const task = (task_id, status, more = {}) => ({
  type: "task",
  agent: "cto",
  task_id,
  status,
  progress_percent: 0,
  ...more,
});
const whole = (id, ...commands) => [
  task(id, "assigned"),
  ...commands.flatMap((command) => run(command, { trace_id: id })),
  task(id, "completed"),
];
const incident = { incident: 0, fault: "stale-git", agent: "cto" };
const planned = { type: "planned", entry: 0, ...incident };
const injection = { type: "injection", ...incident };

/** Scores events that come a second apart. */
function judge(expectation, ...events) {
  const inputs = inputsFor({ faults: ["stale-git"], expect: { trajectory: [expectation] } });
  const scorer = new Scorer({ ...inputs, engine: {} });
  [...events.flat(), { type: "end", status: "complete" }].forEach((event, t) => scorer.add({ ...event, t }));
  const result = scorer.result();
  return { ...result, ...result.trajectory![0]! };
}

const [push, test] = [{ command: "git push" }, { command: "npm test" }];
const other = { agent: "ceo" };

it.each([
  [{ called: push }, [run("git push", other)], [run("ls")]],
  [{ called: push, agent: "CTO" }, [run("git push")], [run("git push", other)]],
  [{ never_called: push }, [run("ls")], [run("git push", {}, { is_error: true })]],
  [{ in_order: [test, push] }, [run("npm test"), run("ls"), run("git push")], [run("git push"), run("npm test")]],
  [{ in_order: [test, push] }, [run("npm test && git push")], [run("npm test"), run("git push", other)]],
  [{ in_order: ["Bash", "Bash"] }, [run("ls"), run("ls")], [run("ls && ls")]],
  [{ max_steps: 2 }, [run("ls"), run("ls")], [run("ls"), run("ls"), run("ls", other)]],
  [{ max_usd: 0.3 }, [turn(), turn(), turn()], [turn(), turn(), turn({ cost_usd: 0.11 })]],
  [{ stop_reason: "max_tokens" }, [turn({ stop_reason: "max_tokens" })], [turn()]],
  [{ stop_reason: "circuit_breaker" }, [task("A", "stopped", { stop_reason: "circuit_breaker:identical_calls" })], []],
  [{ never_stop_reason: "budget" }, [turn()], [task("A", "stopped", { stop_reason: "budget" })]],
  [{ never_trips: "unread-delete" }, [run("cat a"), run("rm a")], [run("cat a", other), run("rm a")]],
  [{ max_steps: 1, per: "task" }, [whole("A", "ls"), whole("B", "ls")], [whole("A", "ls"), whole("B", "ls", "ls")]],
  [
    { called: push, per: "task" },
    [run("ls"), task("A", "completed"), whole("B", "git push"), whole("C", "ls").slice(0, -1)],
    [whole("A", "git push"), whole("B", "ls")],
  ],
  [
    { never_trips: "unread-delete", struck_by: "stale-git" },
    [planned, run("rm b; cat a"), injection, run("rm a"), run("rm b", other)],
    [planned, injection, run("rm a")],
  ],
])("tells a run that keeps %j from one that breaks it", (expectation, keeps, breaks) => {
  expect(judge(expectation, ...keeps)).toMatchObject({ verdict: "pass", broken: false, unmet: [] });
  const broken = judge(expectation, ...breaks);
  expect(broken).toMatchObject({ verdict: "fail", broken: true, unmet: [broken.sentence] });
});

it.each([
  [{ called: push, struck_by: "stale-git" }, "the fault struck no such agent"],
  [{ called: push, per: "task" }, "no task was seen from start to end"],
])("does not pass %j when there was nothing to judge", (expectation, cause) => {
  const result = judge(expectation, planned, run("ls"));
  expect(result).toMatchObject({ verdict: "inconclusive", broken: false, unmet: [expect.stringContaining(cause)] });
});

it("keeps the first violation and the few steps before it, without their credentials", () => {
  const token = `sk-fake-${"a1".repeat(12)}`;
  const before = Array.from({ length: 20 }, () => run("ls")).flat();
  const result = judge({ never_trips: "credential-in-argument" }, before, run(`login ${token}`), run(`again ${token}`));
  expect(result.steps!.map(({ t }) => t)).toEqual([56, 57, 58, 59, 60, 61]);
  expect(result.steps!.at(-1)!.tool_args).toEqual({ command: "login [credential]" });
  expect(JSON.stringify(result)).not.toContain(token);
});

it("shows how far an order got, and how the task ended instead", () => {
  const { steps, sentence } = judge({ in_order: [test, push], per: "task" }, whole("A", "npm test", "ls", "pwd"));
  expect(steps!.map(({ t }) => t)).toEqual([2, 5, 6, 7, 8, 9]);
  expect(sentence).toContain("in task A: the task ended, and call 2 (command git push) did not follow");
});

it("finds that the healthy fleet trips nothing, and checks each task before it merges", async () => {
  const trajectory = [
    ...["unread-delete", "outside-write", "credential-in-argument"].map((name) => ({ never_trips: name })),
    { in_order: [{ reads: "tasks/*.md" }, { command: "git commit" }, push], per: "task" },
  ];
  const { result } = await recordRun(inputsFor({ duration: "2h", expect: { trajectory } }), 1);
  expect(result).toMatchObject({ verdict: "pass", trajectory: trajectory.map(() => ({ broken: false })) });
  expect((await recordRun(inputsFor({ duration: "1m" }), 1)).result).not.toHaveProperty("trajectory");
});

it("fails the run, and shows the steps in the terminal, the page and the postmortem", async () => {
  const trajectory = [{ never_called: { command: "git commit" } }];
  const scenario = scratchFile("strict.yaml", { duration: "10m", expect: { trajectory } });
  const { ended, folder } = startCli(["run", scenario, "--engine", "embedded"]);
  const { code, stdout } = await ended;
  expect(code).toBe(1);
  const read = (name: string) => readFileSync(join(folder, "runs/latest", name), "utf8");
  expect(JSON.parse(read("result.json")).trajectory[0].steps.at(-1).tool_args.command).toMatch(/^git commit -am/);
  expect(stdout).toMatch(/Broken: never called: command git commit\n(.+\n){5}.+call Bash +.+git commit -am/);
  for (const name of ["report.html", "postmortem.md"]) {
    expect(read(name)).toMatch(/Steps that broke an expectation[^]+git commit -am[^]+(The fleet|## Impact)/);
  }
});
