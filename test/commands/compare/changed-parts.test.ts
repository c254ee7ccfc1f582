import { describe, expect, it } from "vitest";
import { changedParts } from "../../../src/commands/compare/gate/changed-parts.js";
import { checkCoverage } from "../../../src/commands/compare/gate/untested.js";
import { applyChanges, changesBetween } from "../../../src/config/diff.js";
import type { WatchdogSpec } from "../../../src/protocol/inputs.js";
import { faulty } from "../../study/fake-runs.js";

const rule = (when: string, diagnosis = "stale-git") => ({ when, for: 0, diagnosis, args: {} });
const step = (action: string) => ({ after: 0, action, args: {} });
const detector = (limit: number, hash = "a") => ({ module: "./a.ts", params: { limit }, hashes: { "a.ts": hash } });
const baseline = {
  name: "ours",
  description: "",
  kind: "detectors",
  params: { most: 5, limit: 7 },
  rules: { behind: rule("git.behind > most"), odd: rule("git.behind > 99", "oddity") },
  tripwires: { wipe: { call: { command: ["rm *"] } } },
  detectors: { mine: detector(7) },
  runbook: { "stale-git": [step("workspace_sync"), step("restart"), step("page_human")], oddity: [step("nudge")] },
} as WatchdogSpec;
const { behind, odd } = baseline.rules;

function partsAfter(changes: object) {
  const candidate = { ...baseline, ...changes };
  expect(applyChanges(baseline, changesBetween(baseline, candidate))).toEqual(candidate);
  return changedParts({ baseline, candidate });
}

describe("the changed parts of a watchdog", () => {
  it.each<[string, object, string[]]>([
    ["a renamed and reordered rule", { rules: { odd, stale: behind } }, []],
    ["a rule with other spaces", { rules: { behind: rule("git.behind>most"), odd } }, []],
    ["a renamed param", { params: { top: 5, limit: 7 }, rules: { behind: rule("git.behind > top"), odd } }, []],
    [
      "a renamed tripwire and detector",
      { tripwires: { rm: baseline.tripwires!.wipe }, detectors: { a: detector(7) } },
      [],
    ],
    [
      "a renamed diagnosis of its own",
      {
        rules: { behind, odd: rule("git.behind > 99", "rarity") },
        runbook: { "stale-git": baseline.runbook["stale-git"], rarity: [step("nudge")] },
      },
      [],
    ],
    [
      "a renamed rule whose param moved",
      { params: { most: 6, limit: 7 }, rules: { stale: behind, odd } },
      ["changed most"],
    ],
    [
      "a rule that is renamed and changed",
      { rules: { stale: { ...behind, for: 60 }, odd } },
      ["removed behind", "added stale"],
    ],
    ["a deleted rule", { params: { limit: 7 }, rules: { odd } }, ["removed behind", "removed most"]],
    ["another diagnosis", { rules: { behind: { ...behind, diagnosis: "state-drift" }, odd } }, ["changed behind"]],
    ["a detector's new code", { detectors: { mine: detector(7, "b") } }, ["changed mine"]],
    ["an emptied runbook entry", { runbook: { ...baseline.runbook, "stale-git": [] } }, ["changed stale-git"]],
    ["no tripwires", { tripwires: undefined }, ["removed wipe"]],
  ])("after %s", (_, changes, expected) => {
    expect(partsAfter(changes).map(({ change, name }) => `${change} ${name}`)).toEqual(expected);
  });
});

describe("a change is untested", () => {
  const untested = (changes: object, incidentAt: (seed: number) => object) =>
    checkCoverage(partsAfter(changes), [{ baseline: faulty(100), candidate: faulty(100, incidentAt) }]).untested.map(
      ({ name }) => name,
    );
  const moved = { params: { most: 6, limit: 7 } };
  const alarm = { detect_s_by_source: { behind: 1, mine: 1 } };

  it("unless one side's alarm came in an incident of its own fault", () => {
    expect(untested(moved, () => ({}))).toEqual(["most"]);
    expect(untested(moved, (seed) => (seed === 1 ? { ...alarm, fault: "stale-git" } : {}))).toEqual([]);
  });

  it("if it only strays into another fault's incidents now and then", () => {
    expect([4, 5].map((count) => untested(moved, (seed) => (seed <= count ? alarm : {})))).toEqual([["most"], []]);
  });

  it("unless it is an addition, or a detector that reads the param had a part", () => {
    expect(untested({ rules: { behind, odd, more: rule("git.behind > 1") } }, () => ({}))).toEqual([]);
    const changes = { params: { most: 5, limit: 8 }, detectors: { mine: detector(8) } };
    expect([untested(changes, () => ({})), untested(changes, () => alarm)]).toEqual([["mine", "limit"], []]);
  });

  it("if it is a runbook entry whose diagnosis came up only in history", () => {
    const emptied = { runbook: { ...baseline.runbook, oddity: [] } };
    const under = (outcome: string) => untested(emptied, () => ({ outcome, diagnoses: ["oddity"] }));
    expect([under("recorded"), under("open")]).toEqual([["oddity"], []]);
  });
});
