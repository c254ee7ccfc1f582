import { join } from "node:path";
import { expect, test } from "vitest";
import { checkFiles } from "../../src/commands/validate/check-file.js";
import { loadInputs } from "../../src/config/inputs.js";
import { loadRecordedInputs } from "../../src/config/recorded-inputs.js";
import { timestamp } from "../../src/text/value-codecs.js";
import { incident, project } from "../support/recorded.js";
import { at } from "./folder.js";

const TIMES = "from: 2026-03-02T09:05:00Z, to: 2026-03-02T09:10:00Z";

async function problemsOf(text: string) {
  const { folder, write } = project({});
  const [check] = await checkFiles([write("past.yaml", text)]);
  return check!.problems.map((line) => line.replaceAll(`${folder}/`, ""));
}

test.each([
  "2026-02-13T03:11:00Z",
  "2026-02-13t03:11z",
  "2026-02-13 03:11:00 UTC",
  "2026-02-13 04:11:00+01:00",
  "2026-02-13T08:41:00.000+0530",
  "2026-2-12 22:11:00.00 -5",
  "2026-02-13 05:11 GMT+2",
])("%s is one and the same time", (text) => {
  expect(timestamp.parse(text)).toBe("2026-02-13T03:11:00.000Z");
});

test.each([
  ["2026-02-13 03:11:50", "no time zone"],
  ["2026-02-13", "no time of day"],
  ["2026-02-30T03:11:50Z", "not in the calendar"],
  ["2026-02-13T03:11:50+25:00", "offset"],
  ["13/02/2026 03:11", "not a date and time"],
])("%s is refused: %s", (text, cause) => {
  expect(timestamp.safeParse(text).error?.issues[0]?.message).toContain(cause);
});

test.each([
  ["faults: [mcp-drop]", "faults or history, not both"],
  ["duration: 5m", "nothing is simulated"],
  ["fleet: standard", "nothing is simulated"],
  ["expect: { recover_within: 5m }", "no remedy can act on the past"],
  [`incidents: [{ fault: provider-outag, ${TIMES} }]`, 'did you mean "provider-outage"'],
  ["incidents: [{ fault: unknown, from: 2026-03-02T09:10Z, to: 2026-03-02T09:05Z }]", "is before from"],
  ["incidents: [{ fault: unknown, from: 2026-03-02T09:10Z }]", "lacks to"],
  [`incidents: [{ fault: unknown, file: second, ${TIMES} }]`, "such as sessions/first.jsonl"],
  // The folders above the history differ between checkouts.
  [`incidents: [{ fault: unknown, file: chaos-test, ${TIMES} }]`, "no file of the history"],
  [`incidents: [{ fault: unknown, agent: mian, ${TIMES} }]`, 'has no agent "mian"; did you mean "main"'],
  ["incidents: [{ fault: unknown, from: 2026-03-02T10:05Z, to: 2026-03-02T10:10Z }]", "is outside the history"],
])("%s is refused at its line", async (line, cause) => {
  expect(await problemsOf(`history: sessions\n${line}\n`)).toEqual([at("past.yaml:2", cause)]);
});

test("a history that is missing, misspelt or empty is named", async () => {
  expect(await problemsOf("history:\n  - sessions\n  - gone/")).toEqual([at("past.yaml:3", "no file or folder")]);
  expect(await problemsOf("histroy: sessions")).toEqual([at("past.yaml:1", 'did you mean "history"')]);
  expect(await problemsOf("incidents: []")).toEqual([at("past.yaml:1", "lacks history")]);
  const { write } = project({});
  write("empty.jsonl", "");
  const [check] = await checkFiles([write("past.yaml", "history: empty.jsonl")]);
  expect(check!.valid).toBe(false);
});

test("paths start at the file, and other spellings give the same scenario", () => {
  const { folder, write } = project({});
  const text = `\ufeffHistory: ../sessions\r\nIncidents:\r\n- { Fault: Provider_Outage, File: Sessions\\FIRST, ${TIMES} }\r\n`;
  const [{ scenario, files }] = loadRecordedInputs(write("deep/past.yaml", text), [{}]);
  expect(files.map(({ path }) => path)).toEqual([join(folder, "sessions/first.jsonl")]);
  expect(scenario.incidents).toMatchObject([{ fault: "provider-outage", local: { paths: [files[0]!.path] } }]);
});

test("a diagnosis of one's own is known if any watchdog that is named has it", async () => {
  const { path, write } = project({ incidents: [incident(60, 120, { fault: "token-expired" })] });
  const watchdog = write("mine.yaml", { runbook: { "token-expired": ["page_human"] } });
  expect(() => loadRecordedInputs(path, [{}])).toThrow("not a built-in diagnosis");
  expect(loadRecordedInputs(path, [{ watchdog }, { watchdog: "none" }])).toHaveLength(2);
  expect(await checkFiles([path, watchdog])).toMatchObject([
    { valid: true, kind: "scenario", summary: "1 incident in 1 file of history" },
    { valid: true },
  ]);
});

test("what needs a simulated fleet refuses history", () => {
  const { path } = project({});
  expect(() => loadInputs({ scenario: path })).toThrow("is a recorded scenario");
  expect(() => loadRecordedInputs(path, [{ fleet: "hardened" }])).toThrow("leave out the fleet");
  expect(() => loadRecordedInputs(path, [{ set: ["fleet.tasks.load=50%"] }])).toThrow("has no fleet");
  expect(() => loadRecordedInputs(path, [{ watchdog: "oracle" }])).toThrow("the truth of a simulated run");
  expect(() => loadRecordedInputs(path, [{ watchdog: "external" }])).toThrow("a live run");
});
