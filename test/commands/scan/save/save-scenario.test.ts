import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, expect, it } from "vitest";
import { run } from "../../../../src/index.js";
import { scratchFile, scratchFolder } from "../../../support/runs.js";
import { type Session, session } from "../../../support/transcripts.js";
import { save, timeAt, withoutFiles } from "./saving.js";

const ISSUE = "mcp__github__get_issue";
const fails = { fails: true };
/** From 65 s to 665 s. */
const hang = () => session().work(10).call(ISSUE, {}, "ok", { runs: 600 });

function folderWith(files: Record<string, string>) {
  const folder = scratchFolder();
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), text);
  }
  return folder;
}

describe("a saved scenario", () => {
  it.each<[string, number, (s: Session) => unknown]>([
    ["a hang", 65, (s) => s.call(ISSUE, {}, "ok", { runs: 600 })],
    ["a stall", 60, (s) => s.prompt(600, "[Request interrupted by user]").prompt(5)],
    ["a loop", 65, (s) => s.times(9, () => s.call("Bash", { command: "npm test" }, "1 failed"))],
    ["a lost server", 65, (s) => s.times(9, (n) => s.call(ISSUE, { n }, "MCP error -32000: Connection closed", fails))],
    ["a leak", 65, (s) => s.call(ISSUE, { body: { token: "abcdefgh12345678abcd" } }, "ok", { runs: 9 })],
  ])("of %s gives the same episodes, starts its incident at %i s, and passes", async (_, onset_s, addSteps) => {
    const transcript = session().work(10);
    addSteps(transcript);
    const { original, copy, scenario, warnings, file } = await save(transcript.work(3).save());
    expect(withoutFiles(copy)).toEqual(withoutFiles(original));
    expect(copy).toMatchObject({ turns: original.turns, active_s: original.active_s, skipped: [], warnings: [] });
    expect(warnings).toEqual([]);
    const fault = original.episodes[0]!.diagnosis;
    expect(scenario.incidents).toMatchObject([{ fault, file: "session.jsonl", from: timeAt(onset_s) }]);
    expect(await run(file)).toMatchObject({ verdict: "pass" });
    expect(await run(file, { watchdog: "none" })).toMatchObject({ verdict: "fail" });
  });

  it("invents no loop where an agent polls, and has no incident then", async () => {
    const polls = session();
    polls.times(20, () => polls.call("Bash", { command: "gh run view" }, "The build is in_progress"));
    const { copy, scenario, file } = await save(polls.save());
    expect([copy.episodes, scenario.incidents]).toEqual([[], []]);
    expect(await run(file)).toMatchObject({ verdict: "pass" });
  });

  it("tells files of one name apart, hides the folders above them, and can be saved again", async () => {
    const folder = folderWith({
      "private/a/full.jsonl": hang().text,
      "private/b/full.jsonl": session().work(120).text,
    });
    const { text, scenario, history, file } = await save(folder);
    expect(text).not.toContain("private");
    expect(scenario.incidents).toMatchObject([{ file: "a/full.jsonl" }]);
    expect((await save(history)).scenario).toEqual(scenario);
    const withFile = (name: string) => run(file, { set: [`scenario.incidents.0.file=${name}`] });
    expect(await withFile("a/full")).toMatchObject({ verdict: "pass" });
    expect(await withFile("b/full")).toMatchObject({ verdict: "fail" });
    await expect(withFile("c/full")).rejects.toThrow("c/full");
  });

  it("says so when a detector needs the text that the copy lacks", async () => {
    const watchdog = scratchFile(
      "mine.mjs",
      `export default () => ({ events }) =>
        events.filter((event) => event.tool_result_summary === "oops").map(({ agent }) => ({ agent, diagnosis: "unknown" }));`,
    );
    const { warnings, scenario } = await save(session().call("Bash", {}, "oops").work(3).save(), { watchdog });
    expect([warnings, scenario.incidents]).toEqual([[expect.stringContaining("does not give unknown")], []]);
  });
});

describe("a window", () => {
  it("keeps only its own steps and episodes", async () => {
    const path = hang().work(100).call("mcp__db__query", {}, "ok", { runs: 700 }).work(100).save();
    const { copy, original, scenario, warnings, file } = await save(path, { from: timeAt(1200), until: timeAt(2000) });
    expect(withoutFiles(copy)).toEqual(withoutFiles(original).slice(1));
    expect(copy.active_s).toBeLessThan(820);
    expect([scenario.incidents.length, warnings]).toEqual([1, []]);
    expect(await run(file)).toMatchObject({ verdict: "pass" });
  });

  it("keeps the whole of an incident that it cuts through, and no more of other agents", async () => {
    const folder = folderWith({ "a.jsonl": hang().work(50).text, "b.jsonl": session().work(150).text });
    const { copy, original, warnings } = await save(folder, { from: timeAt(600), until: timeAt(620) });
    expect(withoutFiles(copy)).toEqual(withoutFiles(original));
    expect(copy.turns).toBeLessThan(10);
    expect(warnings).toEqual([expect.stringContaining("saved whole")]);
  });

  it.each([
    ["lose", "context_stats.compaction_count > 0 and mcp.oldest_open_s > 60", 1],
    ["invent", "context_stats.compaction_count == 0 and mcp.oldest_open_s > 60", 0],
  ])("starts earlier where it would %s an episode, for its own agents only", async (_, when, episodes) => {
    const watchdog = scratchFile("mine.yaml", { rules: { unknown: { when } } });
    const transcript = session().work(1).compact(30_000).work(200).call(ISSUE, {}, "ok", { runs: 200 });
    const folder = folderWith({ "a.jsonl": session().work(5).text, "b.jsonl": transcript.text });
    const { copy, text, warnings } = await save(folder, { watchdog, from: timeAt(1250) });
    expect(copy.episodes).toHaveLength(episodes);
    expect(warnings).toEqual([expect.stringContaining("2h earlier")]);
    expect(text).not.toContain("a.jsonl");
  });

  it("keeps an alarm that comes after the agent's last step in it", async () => {
    const watchdog = scratchFile("mine.yaml", {
      rules: { unknown: { when: 'heartbeat.status == "idle"', for: "1m" } },
    });
    const path = session().work(3).answer().prompt(3600).work(3).save();
    expect(await save(path, { watchdog, until: timeAt(600) })).toMatchObject({ incidents: 1, copy: { turns: 4 } });
  });
});

describe("nothing is written", () => {
  it.each([
    [{ from: "2026-03-02T09:00" }, '--from: "2026-03-02T09:00" has no time zone'],
    [{ from: timeAt(9), until: timeAt(5) }, "--until must be later"],
    [{ from: timeAt(9000) }, "No agent worked"],
    [{ saveScenario: undefined, from: timeAt(0) }, "Give --save-scenario"],
    [{ saveScenario: "incidents/" }, "name a YAML file"],
  ])("for %j", async (flags, message) => {
    const folder = scratchFolder();
    await expect(save(hang().save(), { saveScenario: join(folder, "a.yaml"), ...flags })).rejects.toThrow(message);
    expect(readdirSync(folder)).toEqual([]);
  });

  it.each(["a.yaml", "a.history.jsonl"])("over %s", async (name) => {
    const mine = scratchFile(name, "mine");
    await expect(save(hang().save(), { saveScenario: join(dirname(mine), "a.yaml") })).rejects.toThrow(
      "exists already",
    );
    expect([readdirSync(dirname(mine)), readFileSync(mine, "utf8")]).toEqual([[name], "mine"]);
  });
});
