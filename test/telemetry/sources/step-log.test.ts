import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { gzipSync } from "node:zlib";
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { LIMITS } from "../../../src/protocol/limits.js";
import { scratchFolder } from "../../support/runs.js";
import { read, scan, START } from "../../support/transcripts.js";

type Line = { ts?: number; [field: string]: unknown };

const textOf = (lines: Line[]) => lines.map((line) => `${JSON.stringify(line)}\n`).join("");

function folderWith(files: Record<string, Line[]>) {
  const folder = scratchFolder();
  for (const [name, lines] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), name.endsWith(".gz") ? gzipSync(textOf(lines)) : textOf(lines));
  }
  return folder;
}

/** Rounds of a turn, a call and its result, of 8 s each. Call 20 hangs for 15 minutes, and 40 to 59 are a loop. */
function work({ agent = "billing", start = START, rounds = 80, label = "" } = {}) {
  const lines: Line[] = [];
  for (let round = 0, ts = start; round < rounds; round++) {
    const [call_id, q] = [`${label}${round}`, round >= 40 && round < 60 ? "same" : `${label}${round}`];
    lines.push(
      { agent, ts: (ts += 5), event_type: "turn", latency_ms: 5000, output_tokens: 150, input_tokens: 9000 + round },
      { agent, ts, event_type: "tool_call", call_id, tool_name: "mcp__crm__search", tool_args: { q } },
      { agent, ts: (ts += round === 20 ? 900 : 3), event_type: "tool_result", call_id, tool_result_summary: q },
    );
  }
  return lines;
}

/** Each agent's entries, without their places in the files. */
async function historiesOf(...paths: string[]) {
  const { entries } = await read(...paths);
  return [...new Set(entries.map(({ agent }) => agent))]
    .sort((a, b) => a.name.localeCompare(b.name))
    .map((one) =>
      entries.filter(({ agent }) => agent === one).map(({ at, worked_s, step }) => ({ at, worked_s, step })),
    );
}

const blocksOf = (lines: Line[], size: number) =>
  Array.from({ length: Math.ceil(lines.length / size) }, (_, n) => lines.slice(n * size, (n + 1) * size));
const reversed = <T>(values: T[]) => [...values].reverse();
const one = (lines: Line[]) => folderWith({ "steps.jsonl": lines });

const CLEAN = [...work(), ...work({ agent: "support", start: START + 2 })].sort((a, b) => a.ts! - b.ts!);
const [OLD, MIDDLE, NEW] = [CLEAN.slice(0, 124), CLEAN.slice(124, 301), CLEAN.slice(301)];

describe("a step log", () => {
  it.each<[string, Record<string, Line[]>]>([
    ["in reverse", { "steps.jsonl": reversed(CLEAN) }],
    ...[2, 3, 7, 25, 100].map((size): [string, Record<string, Line[]>] => [
      `newest first in blocks of ${size}`,
      { "steps.jsonl": reversed(blocksOf(CLEAN, size)).flat() },
    ]),
    ["in pages that are each newest first", { "steps.jsonl": blocksOf(CLEAN, 100).flatMap(reversed) }],
    ["rotated by logrotate", { "steps.jsonl": NEW, "steps.jsonl.1": MIDDLE, "steps.jsonl.2.gz": OLD }],
    ["numbered", { "steps.jsonl": NEW, "steps.9.jsonl": MIDDLE, "steps.10.jsonl": OLD }],
    ["dated", { "steps.jsonl": NEW, "steps-2026-03-02.jsonl": MIDDLE, "steps.jsonl-20260301.gz": OLD }],
    ["in parts", { "part1.jsonl": OLD, "part2.jsonl": MIDDLE, "part3.jsonl": NEW }],
    ["rotated and reversed", { "a.jsonl": reversed(NEW), "a.jsonl.1": reversed([...OLD, ...MIDDLE]) }],
    ["in files that overlap", { "a.jsonl": CLEAN.slice(290), "a.jsonl.1": CLEAN.slice(50, 301), "a.jsonl.2": OLD }],
    ["beside a packed copy", { "a.jsonl": CLEAN, "a.jsonl.gz": CLEAN }],
    ["joined newest first, with an overlap", { "a.jsonl": [...CLEAN.slice(290), ...OLD, ...MIDDLE] }],
  ])("reads as the clean one, with a warning, when it is %s", async (_, files) => {
    const folder = folderWith(files);
    expect(await historiesOf(folder)).toEqual(await historiesOf(one(CLEAN)));
    expect((await read(folder)).warnings).toContainEqual(
      expect.stringMatching(/jsonl\S*:\d+ (is out of|is a copy|goes on)/),
    );
  });

  it("reads as the clean one when lines are a few places out of order", async () => {
    const [clean, folder] = [await historiesOf(one(CLEAN)), scratchFolder()];
    const delays = fc.array(fc.nat(10), { minLength: CLEAN.length, maxLength: CLEAN.length });
    const check = fc.asyncProperty(delays, async (delay) => {
      const order = [...CLEAN.keys()].sort((a, b) => a + delay[a]! - b - delay[b]!);
      writeFileSync(join(folder, "steps.jsonl"), textOf(order.map((n) => CLEAN[n]!)));
      expect(await historiesOf(folder)).toEqual(clean);
    });
    await fc.assert(check, { seed: 1, numRuns: 15, endOnFailure: true });
  });

  it("shows a hang and a loop that span two files, given in any order, and says which file has each line", async () => {
    const lines = work();
    const folder = folderWith({
      "s.jsonl.2": lines.slice(0, 62),
      "s.jsonl.1": lines.slice(62, 130),
      "s.jsonl": lines.slice(130),
    });
    const [clean, rotated] = [await scan(one(lines)), await scan(folder)];
    const summaryOf = ({ alerts }: typeof clean) => alerts.map(({ at, diagnosis }) => [at, diagnosis]);
    expect(clean.alerts.map(({ diagnosis }) => diagnosis)).toEqual(expect.arrayContaining(["mcp-drop", "tool-loop"]));
    expect([summaryOf(rotated), clean.warnings]).toEqual([summaryOf(clean), []]);
    expect(rotated.alerts[0]!.steps.at(-1)).toMatchObject({ file: join(folder, "s.jsonl.2"), line: 62 });
    const paths = ["s.jsonl.1", "s.jsonl", "s.jsonl.2"].map((name) => join(folder, name));
    expect(await historiesOf(...paths)).toEqual(await historiesOf(folder));
  });

  it("reads the same if it is too large for memory, in order or not", async () => {
    const padding = "x".repeat((2.5 * LIMITS.step_log_bytes_in_memory) / CLEAN.length);
    const large = CLEAN.map((line) => ({ ...line, padding }));
    for (const lines of [large, reversed(large), [...large.slice(-9), ...large.slice(0, -9)]])
      expect(await historiesOf(one(lines))).toEqual(await historiesOf(one(CLEAN)));
  });

  const [FIRST, BESIDE] = [work(), work({ start: START + 1, label: "b" })];
  const NEXT_DAY = work({ start: START + 86_400 });
  const fromZero = (lines: Line[]) => lines.map(({ ts, ...line }) => ({ ...line, t: ts! - START }));
  const withT = (lines: Line[]) => lines.map((line) => ({ ...line, t: line.ts! - lines[0]!.ts! }));
  it.each<[string, Record<string, Line[]>]>([
    ["in other folders", { "a/steps.jsonl": FIRST, "b/steps.jsonl": NEXT_DAY }],
    ["under other names", { "before.jsonl": FIRST, "after.jsonl": NEXT_DAY }],
    ["numbered, with a gap", { "run-1.jsonl": FIRST, "run-2.jsonl": NEXT_DAY }],
    ["numbered, and alike", { "run-1.jsonl": FIRST, "run-2.jsonl": FIRST }],
    ["at the same time", { "steps.jsonl": FIRST, "steps.1.jsonl": BESIDE }],
    [
      "dated, each counting `t` from its start",
      { "a-20260302.jsonl": withT(FIRST), "a-20260303.jsonl": withT(NEXT_DAY) },
    ],
    ["appended to one file", { "steps.jsonl": fromZero([...FIRST, ...BESIDE]) }],
    ["records in one file", { "all.jsonl": [{ kind: "record" }, ...FIRST, { kind: "record" }, ...FIRST] }],
  ])("keeps apart two runs of one agent that are %s", async (_, files) => {
    expect((await historiesOf(folderWith(files))).map(({ length }) => length)).toEqual([240, 240]);
  });

  it.each([3.2e7, -3.2e7, 3600, -3600])("invents no work from one line whose time is off by %i s", async (error_s) => {
    const lines = work({ rounds: 20 });
    for (const position of [1, 30, 31, 32, 58]) {
      const wrong = lines.map((line, n) => (n === position ? { ...line, ts: line.ts! + error_s } : line));
      for (const [order, line] of [[wrong, position + 1] as const, [reversed(wrong), 60 - position] as const]) {
        const { active_s, warnings } = await read(one(order));
        expect(Math.abs(active_s - 160)).toBeLessThanOrEqual(3);
        expect(warnings).toContainEqual(expect.stringContaining(`:${line} has a time far from`));
      }
    }
  });

  it.each([3.2e7, -3.2e7, 86_400])("invents none if the first or last line is off by %i s", async (error_s) => {
    const lines = work({ rounds: 20 }).slice(1, -1);
    for (const position of [0, 57]) {
      const { active_s, warnings } = await read(
        one(lines.map((line, n) => (n === position ? { ...line, ts: line.ts! + error_s } : line))),
      );
      expect([active_s <= 160, warnings.length > 0]).toEqual([true, true]);
    }
  });

  it("passes on its own log lines, at any spelling of their level, and counts no more work for them", async () => {
    const log = (after_s: number, level: string) => ({
      type: "log",
      agent: "billing",
      ts: START + after_s,
      level,
      message: level,
    });
    const [turn, call, result] = work({ rounds: 1 });
    const { entries, active_s } = await read(
      one([log(-600, "DEBUG"), turn!, call!, log(6, "WARNING"), result!, log(900, "fatal")]),
    );
    const logs = entries.flatMap(({ log, ownLog, at }) => (log ? [[log.level, ownLog, at - START]] : []));
    expect(logs).toEqual([
      ["info", true, -600],
      ["warn", true, 6],
      ["error", true, 900],
    ]);
    expect(active_s).toBe(8);
  });

  it("counts a denial once if both a result and a log line tell of it", async () => {
    const [turn, call, result] = work({ rounds: 1 });
    const denied = { ...result, is_error: true, tool_result_summary: "Permission denied" };
    const own = { type: "log", agent: "billing", ts: result!.ts! + 1, level: "warn", message: "The call was denied" };
    const logsOf = async (lines: Line[]) => (await read(one(lines))).entries.flatMap(({ log }) => log?.message ?? []);
    expect(await logsOf([turn!, call!, denied, own])).toEqual([own.message]);
    expect(await logsOf([turn!, call!, denied, { ...own, message: "Slow disk" }])).toHaveLength(2);
  });

  it("takes a failed turn for a request that failed for good", async () => {
    const failed = { event_type: "turn", ts: START, latency_ms: 2000, is_error: true, tool_result_summary: "529 busy" };
    const { entries, turns, tool_errors, active_s } = await read(
      one([failed, { event_type: "turn", ts: START + 600 }]),
    );
    expect({ turns, tool_errors, active_s }).toEqual({ turns: 1, tool_errors: 0, active_s: 2 });
    expect(entries[0]).toMatchObject({ step: undefined, log: { level: "error", message: "API error: 529 busy" } });
  });

  it("is read up to where its packed file breaks off", async () => {
    const path = join(scratchFolder(), "steps.jsonl.gz");
    writeFileSync(path, gzipSync(textOf(CLEAN)).subarray(0, -500));
    const { turns, warnings } = await read(path);
    expect([turns > 50, warnings]).toEqual([
      true,
      [expect.stringMatching(/gz:\d+ is where the packed file breaks off/)],
    ]);
  });

  it("may start with other events, but reports a first step whose type is misspelt", async () => {
    const skippedBefore = async (first: Line) => (await read(one([first, ...work({ rounds: 1 })]))).skipped_lines;
    expect(await skippedBefore({ type: "inbox", ts: START })).toBe(0);
    expect(await skippedBefore({ type: "Step", event_type: "turn", ts: START })).toBe(1);
  });

  it("is refused if it has no step", async () => {
    await expect(read(one([{ type: "log", ts: START, message: "Started" }]))).rejects.toThrow("no step among them");
  });
});
