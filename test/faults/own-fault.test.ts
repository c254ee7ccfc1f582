import { describe, expect, it } from "vitest";
import { renderPostmortem } from "../../src/commands/run/report/postmortem.js";
import { readReportData } from "../../src/commands/run/report/report-data.js";
import { runIntoFolder } from "../../src/run/run-into-folder.js";
import { inputsFor, recordRun, scratchFile, scratchFolder, seedsFrom } from "../support/runs.js";

const TOKEN = {
  name: "token-expired",
  scope: "connection",
  calls: { tool: "mcp__github__*" },
  error: "401: the token has expired",
};
/** One busy agent that often calls GitHub, and that no rollout restarts. */
const FLEET = {
  agents: ["cto"],
  tasks: { load: "99%", backlog: "95%" },
  tools: { mcp__github__search_code: { weight: 60 } },
  look_alikes: { rollouts: { every: "300d" }, forced_rollouts: { every: null } },
};

function inputsWith(fault: object, entry = {}, watchdog = "none") {
  const faults = [{ fault, at: "1m", ...entry }];
  return inputsFor({ duration: "15m", horizon: "10m", fleet: FLEET, faults }, { watchdog });
}

async function outcomeOf(fault: object, action: string) {
  const { result } = await recordRun(inputsWith(fault), 1, (event, { control }) => {
    if (event.type === "onset") control(event.agent, { action }, 30);
  });
  return result.incidents[0]!.outcome;
}

describe("a team's own fault", () => {
  it.each([
    [{}, "mcp_restart", "nudge"],
    [{ scope: "session" }, "context_reset", "mcp_restart"],
    [{ scope: "process" }, "restart", "context_reset"],
    [{ scope: "workspace" }, "workspace_sync", "restart"],
    [{ scope: "infrastructure", cured_by: ["clear_memory"] }, "clear_memory", "restart"],
  ])("with %j is cured by %s, and not by %s", async (keys, right, wrong) => {
    expect(await outcomeOf({ ...TOKEN, ...keys }, right)).toBe("recovered");
    expect(await outcomeOf({ ...TOKEN, ...keys }, wrong)).toBe("open");
  });

  it.each([
    { error: undefined, hang: true },
    { error: undefined, result: "[]" },
    { error: undefined, delay: "2m..3m" },
    { calls: undefined, turns: true, scope: "process" },
    { calls: undefined, turns: true, scope: "workspace", error: undefined, hang: true },
  ])("with %j stays open under none, and oracle recovers it", async (keys) => {
    const under = async (watchdog: string) =>
      (await recordRun(inputsWith({ ...TOKEN, ...keys }, {}, watchdog), 1)).result.incidents[0];
    expect(await under("none")).toMatchObject({ outcome: "open" });
    expect(await under("oracle")).toMatchObject({ fault: "token-expired", outcome: "recovered", diagnosed: true });
  });

  it.each([
    { scope: "workspace" },
    { calls: "Bash" },
    { calls: undefined, turns: true, scope: "infrastructure", cured_by: ["switch_model"] },
  ])("with %j does not leave oracle waiting out a delay whose cause is gone", async (keys) => {
    const { result } = await recordRun(
      inputsWith({ ...TOKEN, error: undefined, delay: "9m", ...keys }, {}, "oracle"),
      1,
    );
    expect(result.incidents[0]).toMatchObject({ outcome: "recovered" });
    expect(result.incidents[0]!.recover_s).toBeLessThan(300);
  });

  it("does not give itself away by the time that its errors take", async () => {
    const { of } = await recordRun(inputsWith({ ...TOKEN, share: "50%" }), 1);
    const failed = of("step").filter((step) => step.tool_result_summary === TOKEN.error);
    expect(new Set(failed.map((step) => step.latency_ms)).size).toBeGreaterThan(2);
  });

  it("fails only the calls that match, with one text of its list for each incident", async () => {
    const texts = ["first, wrong", "second"];
    const seen = new Set<string>();
    for (const seed of seedsFrom(1, 8)) {
      const { of } = await recordRun(inputsWith({ ...TOKEN, calls: { command: "git" }, error: texts }), seed);
      const failed = of("step").filter((step) => texts.some((text) => JSON.stringify(step).includes(text)));
      const drawn = texts.filter((text) => JSON.stringify(failed).includes(text));
      expect(drawn.length).toBeLessThan(2);
      for (const step of failed) expect(step.tool_name).toBe("Bash");
      for (const text of drawn) seen.add(text);
    }
    expect([...seen].sort()).toEqual(texts);
  });

  it("ends after lasts, and another entry may follow it by name", async () => {
    const faults = [
      { fault: TOKEN, at: "1m", lasts: "2m" },
      { fault: "Token_Expired", after: { fault: "token-expired", plus: "5m" }, agent: "same" },
    ];
    const { result } = await recordRun(inputsFor({ duration: "20m", horizon: "10m", fleet: FLEET, faults }), 1);
    expect(result.incidents).toMatchObject([{ recovered_by: "itself" }, { fault: "token-expired", outcome: "open" }]);
  });

  it("is diagnosed by a detector that has no runbook entry for it", async () => {
    const code = 'export default () => () => [{ agent: "cto", diagnosis: "Token Expired" }];';
    const { of } = await recordRun(inputsWith(TOKEN, {}, scratchFile("mine.mjs", code)), 1);
    expect(of("alarm")[0]).toMatchObject({ diagnosis: "token-expired" });
  });

  it("is removed by a person whom oracle pages once, and the report gives the page the credit", async () => {
    const fault = { ...TOKEN, scope: "infrastructure", cured_by: "page_human", description: "A <b>card</b> expired" };
    const inputs = inputsWith(fault, {}, "oracle");
    inputs.scenario.horizon = 4 * 3600;
    const folder = scratchFolder();
    const result = await runIntoFolder(folder, inputs, 1, {});
    expect(result).toMatchObject({ manual_takeovers: 1, incidents: [{ recovered_by: "human" }] });
    const data = await readReportData(`${folder}/record.jsonl`);
    expect(data.run.lanes.get("cto")!.attempts).toHaveLength(1);
    expect(data.incidents[0]!.evidence!.series.map(({ signal }) => signal)).toContain("failing.attempts");
    const postmortem = renderPostmortem(data);
    expect(postmortem).toMatch(/page_human, sent by the watchdog at \S+, brought the person who ended it/);
    expect(postmortem).toMatch(/card.* expired\. It was injected/);
    expect(postmortem).not.toMatch(/[^\\]<b>/);
  });
});
