import { appendFileSync, existsSync, mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterEach, beforeEach, describe, expect, it, vi } from "vitest";
import { replay } from "../../../src/commands/replay/command.js";
import type { ReplayFlags } from "../../../src/commands/replay/flags.js";
import { parseTimeFlag } from "../../../src/commands/replay/time-flag.js";
import { loadInputs } from "../../../src/config/inputs.js";
import { InputError } from "../../../src/protocol/errors.js";
import { openRecording } from "../../../src/commands/replay/recording.js";
import { Replayer } from "../../../src/commands/replay/replayer.js";
import { writeReport } from "../../../src/commands/report/write-report.js";
import { createRunFolder } from "../../../src/storage/results-folder.js";
import { run, type RunOptions } from "../../../src/commands/run/public-api.js";
import { scratchFolder } from "../../support/runs.js";
import { SMALL_FLEET } from "./support.js";

const SCENARIO = { duration: "10m", horizon: "5m", fleet: SMALL_FLEET, faults: [{ fault: "pod-crash", at: "1m..3m" }] };
const QUIET =
  "export default ({ params }) => ({ t }) => (t === params.at ? [{ agent: 'cto', diagnosis: 'unknown' }] : []);";

const home = process.cwd();
beforeEach(() => process.chdir(scratchFolder()));
afterEach(() => {
  process.chdir(home);
  vi.restoreAllMocks();
});

const write = (path: string, content: object | string) =>
  writeFileSync(path, typeof content === "string" ? content : JSON.stringify(content));

function store(options: RunOptions = {}, scenario: object = SCENARIO) {
  write("scenario.yaml", scenario);
  return run("scenario.yaml", { watchdog: "none", out: "run", ...options });
}

/** Rewrites the record's lines. */
function edit(change: (lines: string[]) => string[]) {
  write("run/record.jsonl", change(readFileSync("run/record.jsonl", "utf8").trim().split("\n")).join("\n"));
}
const editHeader = (change: object) =>
  edit(([first, ...rest]) => [JSON.stringify({ ...JSON.parse(first!), ...change }), ...rest]);

async function command(flags: ReplayFlags = {}, folder = "run") {
  let stdout = "";
  vi.spyOn(process.stdout, "write").mockImplementation((text) => Boolean((stdout += text)));
  vi.spyOn(process.stderr, "write").mockReturnValue(true);
  vi.spyOn(console, "log").mockImplementation((text) => void (stdout += `${text}\n`));
  const code = await replay(folder, flags, new AbortController().signal);
  return { code, stdout };
}

describe("replay", () => {
  it("confirms a record, also one with CRLF and a BOM", async () => {
    await store();
    edit((lines) => lines.map((line, index) => `${index === 0 ? "\ufeff" : ""}${line}\r`));
    expect(await command({}, "run/result.json")).toEqual({ code: 0, stdout: expect.stringContaining("THE SAME") });
  });

  it("shows the first line that differs, and forks no such run", async () => {
    await store();
    edit((lines) => lines.with(99, lines[99]!.replace('"agent":"', '"agent":"x')));
    const { code, stdout } = await command();
    expect(code).toBe(1);
    expect(stdout).toMatch(/line 100, .*\n.*Recorded.*"agent":"x.*\n.*Replayed.*"agent":"[cd]/);
    expect((await command({ from: "9m" })).code).toBe(1);
    expect(existsSync("runs")).toBe(false);
  });

  it.each([
    ["a live run", () => editHeader({ engine: { broker: "nats", cluster: "embedded", speed: 120 } })],
    ["a game day", () => editHeader({ gameday: true })],
    ["cut short", () => edit((lines) => [...lines.slice(0, 200), '{"type":"st'])],
  ])("refuses, saying %s, what report and --agent still open", async (cause, spoil) => {
    await store();
    spoil();
    await expect(command()).rejects.toSatisfy((error) => error instanceof InputError && error.message.includes(cause));
    expect((await command({ agent: "CTO" })).stdout).toMatch(/call {4}/);
    expect(existsSync(await writeReport("run"))).toBe(true);
  });

  it("takes no flag that would do nothing", async () => {
    await store();
    await expect(command({ forks: 3 })).rejects.toThrow("Give its moment too");
    await expect(command({ watchdog: "triage" })).rejects.toThrow("give the moment of the switch");
    await expect(command({ agent: "cot" })).rejects.toThrow('did you mean "cto"');
    await expect(command({ from: "90" })).rejects.toThrow("has no unit");
  });

  it("says that a scenario is no watchdog", async () => {
    await store();
    await expect(command({ from: "1m", watchdog: "scenario.yaml" })).rejects.toThrow(
      /^[^\n]*a scenario, not of a watchdog[^\n]*$/,
    );
  });

  it("takes a bare number for a param in a fork just where a run does", async () => {
    write("mine.yaml", {
      params: { timed: "2m", bare: 120, doubled: "1m", count: 3 },
      rules: {
        unknown: "heartbeat.age_s > timed or bare < status.age_s or status.age_s > 2 * doubled or git.behind > count",
      },
    });
    await store({ watchdog: "mine.yaml" }, { duration: "1m", fleet: SMALL_FLEET });
    const refused = async () => {
      const replayer = new Replayer(await openRecording("run"), []);
      const set = ["timed", "bare", "doubled", "count"].map((name) => `watchdog.params.${name}=5`);
      const message = await replayer.plan(10, { set }).catch((error) => error.message);
      expect(await replayer.plan(10, { set: ["watchdog.params.timed=5m"] })).toMatchObject({
        changes: [{ path: "watchdog.params.timed", from: 120, to: 300 }],
      });
      return message.match(/\w+(?=: takes a duration, and "5" has no unit)/g);
    };
    expect(await refused()).toEqual(["timed", "doubled"]);
    // Without the file, only the rules can tell.
    rmSync("mine.yaml");
    expect(await refused()).toEqual(["timed", "bare"]);
  });

  it("reads a moment as a duration or as a run prints it", () => {
    const read = ["23m", " 23 Min ", "23:00", "0:23:00", "1:02:03", "62:03", "01:30.25"].map((text) =>
      parseTimeFlag("--from", text),
    );
    expect(read).toEqual([1380, 1380, 1380, 1380, 3723, 3723, 90.25]);
  });

  it("stores a fork of runs/latest as a run of its own", async () => {
    await store({ out: createRunFolder("original") });
    const { code, stdout } = await command({ from: "5m", draws: 2 }, "runs/latest");
    expect(code).toBe(0);
    expect(stdout).toMatch(/parts from the original at 05:/);
    expect(readFileSync("runs/latest/report.html", "utf8")).toContain("Forked at 05:00, with fresh draws 2");
    expect((await command({}, "runs/latest")).code).toBe(0);
  });
});

describe("a run's detectors", () => {
  const withModule = (folder: string) => {
    mkdirSync(folder, { recursive: true });
    write(join(folder, "mine.mjs"), QUIET);
    write(join(folder, "w.yaml"), {
      params: { at: 100 },
      detectors: { mine: { module: "./mine.mjs", params: { at: "$at" } } },
    });
    return store({ watchdog: join(folder, "w.yaml") });
  };

  it("are found near the working folder, and refused once they have changed", async () => {
    await withModule("watchdogs");
    expect((await command()).code).toBe(0);
    appendFileSync("watchdogs/mine.mjs", "\n");
    await expect(command()).rejects.toThrow("watchdogs/mine.mjs has another hash");
  });

  it("are named by a flag when they are elsewhere", async () => {
    await withModule("far/away");
    await expect(command()).rejects.toThrow("was not found");
    expect((await command({ watchdog: "far/away/w.yaml" })).code).toBe(0);
    const fork = { from: "50s", watchdog: "none", recordedWatchdog: ["far/away/w.yaml"], json: true, out: "fork" };
    expect(JSON.parse((await command(fork)).stdout).watchdog).toBe("none");
  });

  it("take other params in a fork", async () => {
    await withModule(".");
    await expect(command({ from: "50s", set: ["watchdog.params.at=200"] })).rejects.toThrow("with --watchdog too");
    await command({ from: "50s", set: ["watchdog.params.at=200"], watchdog: "w.yaml", out: "one" });
    await command({ from: "50s", set: ["watchdog.detectors.mine.params.at=300"], out: "two" });
    const alarms = (folder: string) =>
      readFileSync(`${folder}/record.jsonl`, "utf8").match(/(?<="alarm","agent":"cto","t":)\d+/g);
    expect(["run", "one", "two"].map(alarms)).toEqual([["100"], ["200"], ["300"]]);
  });

  it("are started as commands only if a watchdog file here says so too", async () => {
    const answer = `l => l.includes('"tick"') && console.log('{"alarms":[]}')`;
    write("d.cjs", `require("readline").createInterface(process.stdin).on("line", ${answer});`);
    write("w.yaml", { detectors: { theirs: { command: ["node", "d.cjs"] } } });
    await store({ watchdog: "w.yaml" });
    expect((await command()).code).toBe(0);
    renameSync("w.yaml", "other.yaml");
    await expect(command()).rejects.toThrow("was not found");
  });
});

describe("--agent", () => {
  it("ends at the step that broke an expectation, unless asked for more", async () => {
    const { trajectory } = await store({}, { ...SCENARIO, expect: { trajectory: [{ max_steps: 3, agent: "cto" }] } });
    const { stdout } = await command({ agent: "cto" });
    expect(stdout.match(/ turn {4}/g)).toHaveLength(4);
    expect(stdout.match(/.*<-- the damage/g)).toEqual([expect.stringContaining(" turn ")]);
    expect(stdout).toContain(trajectory![0]!.sentence);
    expect((await command({ agent: "cto", until: "END" })).stdout.match(/ turn {4}/g)!.length).toBeGreaterThan(10);
  });

  it("marks sessions, compactions and cut results, and prints a record's text as text", async () => {
    await store({}, { ...SCENARIO, faults: [] });
    const step = (fields: object) =>
      JSON.stringify({ type: "step", agent: "cto", t: 1, session_id: "a", trace_id: "T", ...fields });
    edit(([header]) => [
      header!,
      step({
        event_type: "tool_result",
        tool_name: "Bash",
        tool_result_summary: "a\u001b[2J\u0007\nb",
        truncated: true,
      }),
      step({ event_type: "compaction", input_tokens: 170_000, messages_tokens: 40_000 }),
      step({
        event_type: "tool_call",
        session_id: "b\u001b]0;x\u0007",
        tool_name: "Read\r",
        tool_args: { p: "\u009b2J" },
      }),
    ]);
    const { stdout } = await command({ agent: "cto" });
    expect(stdout).toMatch(/Bash: a ?\n +b\n.*CUT SHORT.*\n.*COMPACTION: 170,000 .* 40,000.*\n.*NEW SESSION b:/);
    expect(stdout.replace(/\p{Cc}\[\d+m|\n/gu, "")).not.toMatch(/\p{Cc}/u);
  });
});

describe("--save-scenario", () => {
  it("pins the seed, the agents and the times, and keeps the fleet's differences", async () => {
    const faults = [
      ...SCENARIO.faults,
      { fault: "reasoning-loop", agent: "same", after: { fault: "pod-crash", plus: "1m..2m" } },
    ];
    const trajectory = [
      { never_called: "Read", struck_by: "pod-crash" },
      { never_trips: "unread-delete", per: "task" },
    ];
    const set = ["fleet.tools.grep=null", "fleet.model.latency.median=2s"];
    const original = await store({ seed: 77, set }, { ...SCENARIO, faults, expect: { trajectory } });
    await command({ saveScenario: "saved/pinned.yaml" });

    const { scenario, fleet } = loadInputs({ scenario: "saved/pinned.yaml" });
    const [first, second] = scenario.faults;
    expect(first!.agent).toEqual([original.incidents[0]!.agent]);
    expect([first!.at!.min, second!.after!.plus.min]).toEqual([first!.at!.max, second!.after!.plus.max]);
    expect({ ...fleet, name: "" }).toEqual({ ...loadInputs({ scenario: "scenario.yaml", set }).fleet, name: "" });

    const again = await run("saved/pinned.yaml", { watchdog: "none" });
    expect(again).toMatchObject({ seed: 77, verdict: "fail", unmet: original.unmet });
    expect(again.incidents[1]!.onset_s).toBeCloseTo(original.incidents[1]!.onset_s!, 1);
    expect((await run("saved/pinned.yaml", { watchdog: "none", seed: 5 })).seed).toBe(5);
  });

  it("pins a fault that spreads to the agent that it began with", async () => {
    const set = ["fleet.agents=[cto, devops, backend, cso]", "fleet.tasks={ length: 2m..3m, load: 20%, backlog: 0% }"];
    const { incidents } = await store({ set }, { ...SCENARIO, duration: "30m", faults: ["ping-pong"] });
    await command({ saveScenario: "pinned.yaml" });
    expect(incidents.length).toBeGreaterThan(1);
    expect(loadInputs({ scenario: "pinned.yaml" }).scenario.faults[0]!.agent).toEqual([incidents[0]!.agent]);
  });

  it("never overwrites a file", async () => {
    await store();
    write("mine.yaml", "mine");
    await expect(command({ saveScenario: "mine.yaml" })).rejects.toThrow("exists already");
    expect(readFileSync("mine.yaml", "utf8")).toBe("mine");
  });
});
