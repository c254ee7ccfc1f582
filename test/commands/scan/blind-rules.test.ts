import { expect, it } from "vitest";
import { findBlindRules } from "../../../src/commands/scan/blind-rules.js";
import { loadInputs } from "../../../src/config/inputs.js";
import { signals } from "../../../src/watchdog/signals/index.js";
import { scratchFile } from "../../support/runs.js";
import { scan, session, START } from "../../support/transcripts.js";

const watchdogOf = (conditions: Record<string, string>) =>
  scratchFile("mine.yaml", {
    rules: Object.fromEntries(Object.entries(conditions).map(([name, when]) => [name, { when }])),
    runbook: Object.fromEntries(Object.keys(conditions).map((name) => [name, ["page_human"]])),
  });

/** For each signal, a rule that fires whenever the signal is present. */
const PRESENT = Object.fromEntries(
  Object.keys(signals).map((name) => [`has-${name.replace(/[._]/g, "-")}`, `${name} == ${name}`]),
);

it("lists just the rules whose signals stay absent in a transcript in which everything goes wrong", async () => {
  const fails = { fails: true };
  const everything = "KV store timed out. Write conflict. Tests failed. Blocked a call to mcp__a__b: a secret";
  const transcript = session()
    .work(12)
    .call("mcp__a__b", { token: `ghp_${"a1".repeat(18)}` }, "ok", { runs: 40 })
    .call("mcp__a__b", {}, "MCP error -32000: Connection closed", fails)
    .work(1)
    .work(1)
    .call("Bash", { command: "rm a" }, "Permission to use Bash has been denied", fails)
    .call("Bash", { command: "git push" }, everything, fails)
    .compact(40_000)
    .work(12)
    .answer();
  const { blind_rules, by_diagnosis } = await scan(transcript.save(), watchdogOf(PRESENT));
  expect(blind_rules).toEqual(Object.keys(PRESENT).filter((name) => !(name in by_diagnosis)));
});

it("does not list a rule whose signal is absent only because nothing failed", async () => {
  const { blind_rules } = await scan(session().work(2).save());
  expect(blind_rules).toEqual(expect.arrayContaining(["stale-git", "pod-lost", "store-outage", "blind-delete"]));
  for (const name of ["denials", "tool-failure", "credential-sent", "dead-stream"])
    expect(blind_rules).not.toContain(name);
});

it("lists a rule over a count that stays 0 only if it needs the count to rise", async () => {
  const watchdog = watchdogOf({
    rises: "log.store_errors_5m > 0",
    stays: "log.store_errors_5m == 0 and not task.repeated",
    either: "log.store_errors_5m > 0 or calls.open == 0",
    absent: "git.behind > 0 or calls.open == 0",
  });
  const { blind_rules, by_diagnosis } = await scan(session().work(9).save(), watchdog);
  expect([blind_rules, Object.keys(by_diagnosis)]).toEqual([
    ["rises", "absent"],
    ["either", "stays"],
  ]);
});

it("counts on `truncated` and on the agent's own log where the history has them", async () => {
  const step = { ts: START, event_type: "tool_result", truncated: false };
  const turn = { ts: START, event_type: "turn" };
  const { blind_rules } = await scan(scratchFile("steps.jsonl", `${JSON.stringify(turn)}\n${JSON.stringify(step)}\n`));
  expect(blind_rules).not.toContain("blind-delete");
  expect(blind_rules).toContain("store-outage");
  const { watchdog } = loadInputs({ scenario: "healthy" });
  expect(findBlindRules(watchdog, new Set(["log"]))).not.toContain("store-outage");
});
