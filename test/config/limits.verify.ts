// The real command at each limit, just past it and far past it, with little memory and little processor time.
import { execFile } from "node:child_process";
import { readFileSync, truncateSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { LIMITS, MAX_SEED } from "../../src/protocol/limits.js";
import { MAX_SEEDS, MAX_SWEEP_POINTS, MAX_WORKERS } from "../../src/study/defaults.js";
import { CLI } from "../support/cli.js";
import { folderWith } from "./folder.js";

const HEAP_MB = 256;
/** Of the processor, so that a busy machine changes nothing. */
const MOST_S = 30;

function capped(args: string[], cwd: string) {
  const command = [process.execPath, `--max-old-space-size=${HEAP_MB}`, CLI, ...args];
  const env = { ...process.env, FLEET_CHAOS_HOME: join(cwd, "state") };
  return new Promise<{ code: unknown; output: string }>((resolve) => {
    execFile("sh", ["-c", `ulimit -t ${MOST_S}; exec "$@"`, "sh", ...command], { cwd, env }, (error, stdout, stderr) =>
      resolve({ code: error ? (error.code ?? error.signal) : 0, output: stdout + stderr }),
    );
  });
}

const many = (count: number, item: (position: number) => string) => Array.from({ length: count }, (_, n) => item(n));
const LARGEST_FLEET = `fleet: { agents: { cto: { count: ${LIMITS.agents} } } }\n`;
const strikes = (count: number) => {
  const [whole, single] = [Math.floor(count / LIMITS.agents), count % LIMITS.agents];
  const entries = [...many(whole, () => "{ fault: mcp-drop, agent: all }"), ...many(single, () => "mcp-drop")];
  return `${LARGEST_FLEET}faults: [${entries}]`;
};
const ROLE = "x-a: &a { folder: a, file_type: b, commands: c }\n";
const STANDARD_ROLES = 7;

describe("a file", () => {
  it.each<[string, number, number, (size: number) => string]>([
    ["bytes", LIMITS.file_bytes, 100_000_000, (n) => "speed: 1\n#".padEnd(n)],
    ["aliases", LIMITS.aliases, 90_000, (n) => `x-a: &a x\nx-b: [${many(n, () => "*a")}]`],
    ["values", LIMITS.values, 250_000, (n) => `x-a:\n${"- 1\n".repeat(n - 3)}`],
    ["levels in brackets", LIMITS.nesting, 500_000, (n) => `x-a: ${"[".repeat(n - 1)}${"]".repeat(n - 1)}`],
    ["levels of dashes", LIMITS.nesting, 90_000, (n) => `x-a:\n${"- ".repeat(n - 1)}x`],
    ["agents", LIMITS.agents, 1e15, (n) => `agents: { cto: { count: ${n} } }`],
    ["faults", LIMITS.faults, 90_000, (n) => `faults: [${many(n, () => "mcp-drop")}]`],
    ["strikes", LIMITS.strikes, LIMITS.faults * LIMITS.agents, strikes],
    ["seconds", LIMITS.run_s, 1e9, (n) => `duration: ${n}s`],
    ["roles", LIMITS.entries, 9000, (n) => `${ROLE}roles: { ${many(n - STANDARD_ROLES, (at) => `r${at}: *a`)} }`],
    [
      "rules",
      LIMITS.entries,
      15_000,
      (n) => `rules: { ${many(n, (at) => `r${at}: { diagnosis: unknown, when: heartbeat.age_s>${at} }`)} }`,
    ],
    ["detectors", LIMITS.detectors, 20_000, (n) => `detectors: { ${many(n, (at) => `d${at}: a.mjs`)} }`],
  ])("may have so many %s: %d", async (_what, limit, far, write) => {
    const files = { "at.yaml": write(limit), "past.yaml": write(limit + 1), "far.yaml": write(far) };
    const { code, output } = await capped(["validate", ...Object.keys(files)], folderWith({ ...files, "a.mjs": "" }));
    expect(code, output).toBe(2);
    expect(output).toMatch(/^at\.yaml: a valid /m);
    for (const name of ["past", "far"]) {
      expect(output).toMatch(new RegExp(`^${name}\\.yaml:.*(limit|at most|more than|from 1 to)`, "m"));
    }
  });

  it("runs with the most agents and strikes", async () => {
    const folder = folderWith({ "a.yaml": `duration: 20s\nhorizon: 1s\n${strikes(LIMITS.strikes)}` });
    const { code, output } = await capped(["measure", "a.yaml", "--seeds", "1", "--watchdog", "none"], folder);
    expect(code, output).toBe(0);
  });

  it("runs with a pattern that backtracks", async () => {
    const when = `heartbeat.age_s >= 0 and "${"a".repeat(60)}!".matches("^(a+)+$")`;
    const folder = folderWith({ "a.yaml": `rules: { unknown: '${when}' }` });
    const { code, output } = await capped(["measure", "healthy", "--seeds", "1", "--watchdog", "a.yaml"], folder);
    expect(code, output).toBe(0);
  });
});

it.each([
  [`run healthy --seed ${MAX_SEED + 1}`, `to ${MAX_SEED}`],
  [`run healthy --set scenario.x=${"[".repeat(100_000)}`, "nested more than"],
  [`run healthy --set scenario${".a".repeat(50_000)}=1`, `at most ${LIMITS.nesting} keys`],
  ["run healthy --set fleet.agents.cto.count=1000", `to ${LIMITS.agents} agents`],
  [`measure healthy --seeds ${MAX_SEEDS + 1}`, `to ${MAX_SEEDS}`],
  [`measure all --seeds ${MAX_SEEDS}`, "at most"],
  [`measure healthy --first-seed ${MAX_SEED}`, "The first seed"],
  [`measure healthy --workers ${MAX_WORKERS + 1}`, `to ${MAX_WORKERS}`],
  [`sweep healthy --param denials=1..${MAX_SWEEP_POINTS + 1}:1`, `over ${MAX_SWEEP_POINTS}`],
  ["sweep healthy --param denials=0..999999999999999:0.000001", `over ${MAX_SWEEP_POINTS}`],
  [`sweep healthy ${many(50, (at) => `--param p${at}=1..200:1`).join(" ")}`, `${MAX_SWEEP_POINTS} at most`],
  ["sweep all --param denials=1..200:1", "at most"],
  [`replay a --forks ${LIMITS.forks + 1}`, `to ${LIMITS.forks}`],
])("refuses flags past a limit (%#)", async (line, cause) => {
  expect(await capped(line.split(" "), folderWith({}))).toEqual({ code: 2, output: expect.stringContaining(cause) });
});

describe("a detector", () => {
  const ALARM = '{ agent: "cto", diagnosis: "unknown" }';
  const answering = (answer: string) =>
    `require("readline").createInterface({ input: process.stdin }).on("line", (line) => { if (line.includes('"tick"')) ${answer} })`;
  const alarms = (count: number) => `console.log(JSON.stringify({ alarms: Array(${count}).fill(${ALARM}) }))`;

  it.each([
    ["the most alarms", alarms(LIMITS.answer_alarms), 0, "healthy"],
    ["one more", alarms(LIMITS.answer_alarms + 1), 3, "over the limit"],
    ["a line without end", 'for (;;) require("fs").writeSync(1, "x".repeat(4096))', 3, "a line of over"],
    ["brackets in brackets", 'console.log(`{"alarms":${"[".repeat(1e6)}${"]".repeat(1e6)}}`)', 3, "nonsense"],
  ])("answers with %s", async (_what, answer, code, text) => {
    const folder = folderWith({
      "a.cjs": answering(answer),
      "a.yaml": `detectors: { a: { command: [${JSON.stringify(process.execPath)}, a.cjs] } }`,
    });
    const line = "measure healthy --seeds 1 --set scenario.duration=20s --watchdog a.yaml";
    expect(await capped(line.split(" "), folder)).toEqual({ code, output: expect.stringContaining(text) });
  });
});

describe("a line", () => {
  const step = (bytes: number) => `${'{"ts":1772442005,"event_type":"turn"}'.padEnd(bytes)}\n`;

  it("of a transcript is read at the limit, and skipped past it", async () => {
    const folder = folderWith({ "a.jsonl": step(LIMITS.line_bytes) + step(LIMITS.line_bytes + 1) });
    // A file with a hole takes no room.
    truncateSync(join(folder, "a.jsonl"), 2 ** 30);
    expect((await capped(["scan", "a.jsonl", "--out", "scan"], folder)).code).toBe(0);
    expect(JSON.parse(readFileSync(join(folder, "scan/result.json"), "utf8"))).toMatchObject({
      turns: 1,
      skipped: [{ lines: 2, first_line: 2 }],
    });
  });

  it.each(["report", "replay"])("of a record is refused by %s past the limit", async (command) => {
    const folder = folderWith({ "record.jsonl": "" });
    truncateSync(join(folder, "record.jsonl"), 2 ** 30);
    expect(await capped([command, "."], folder)).toEqual({
      code: 2,
      output: expect.stringContaining("a line is over"),
    });
  });
});
