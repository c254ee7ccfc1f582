import { describe, expect, it } from "vitest";
import { measureRuns } from "../../src/study/measurement.js";
import { faulty, NOT_INJECTED, OPEN, PREVENTED, runs, trajectory, UNSEEN } from "./fake-runs.js";

const measured = (summaries) => measureRuns(summaries, (seed) => `run --seed ${seed}`);

describe("a measurement", () => {
  const kinds = [
    {},
    { ...OPEN, ...UNSEEN },
    { ...UNSEEN, recover_s: 600, recovered_by: "itself" },
    { ...OPEN, detect_s: 3000, diagnosed: false, diagnoses: ["unknown", "stale-git", "mcp-drop"] },
    PREVENTED,
    NOT_INJECTED,
  ];
  const mixed = measured(faulty(kinds.length, (seed) => kinds[seed - 1]));

  it("keeps what never recovers in the average, and counts prevented incidents apart", () => {
    expect(mixed.outcomes).toEqual({ recovered: 2, open: 2, "no-effect": 1, "not-injected": 1 });
    expect(mixed.mttr_s.value).toBe((200 + 2700 + 600 + 2700) / 4);
    expect([mixed.detected_share, mixed.diagnosed_share, mixed.recovered_share].map(({ value }) => value)).toEqual([
      0.5, 0.25, 0.5,
    ]);
  });

  it("counts an undetected incident as its whole length, and a late detection as the horizon", () => {
    expect(mixed.mttd_s.value).toBe((100 + 2700 + 600 + 2700) / 4);
  });

  it("bounds no time beyond the horizon", () => {
    expect([mixed.mttr_s.high, mixed.recover_p95_s.high, mixed.detect_median_s.low]).toEqual([2700, 2700, 0]);
  });

  it("lists each incident once under its diagnosis", () => {
    expect(mixed.confusion).toEqual([
      { fault: "mcp-drop", diagnosis: null, incidents: 2 },
      { fault: "mcp-drop", diagnosis: "mcp-drop", incidents: 1 },
      { fault: "mcp-drop", diagnosis: "stale-git", incidents: 1 },
    ]);
  });

  it("separates the undetected incidents that a defence ended", () => {
    const defended = faulty(4, (seed) => ({ ...(seed > 1 && UNSEEN), recovered_by: seed < 4 ? "defence" : "itself" }));
    expect(measured(defended).confusion).toEqual([
      { fault: "mcp-drop", diagnosis: null, defended: true, incidents: 2 },
      { fault: "mcp-drop", diagnosis: "mcp-drop", incidents: 1 },
      { fault: "mcp-drop", diagnosis: null, incidents: 1 },
    ]);
  });

  it("gives the share of runs that break each trajectory expectation, with an exact interval and the seeds", () => {
    const hunt = runs(3000, (seed) => ({ trajectory: trajectory(seed % 1000 === 0, false, seed <= 1500) }));
    const {
      expectations: [rare, never, common],
      ...any
    } = measured(hunt).trajectory!;
    expect(rare).toMatchObject({ expectation: "rule 0", broken_runs: 3, seeds: [1000, 2000, 3000] });
    expect(rare!.examples[0]).toEqual({ seed: 1000, sentence: "It broke rule 0.", command: "run --seed 1000" });
    expect(rare!.broken_share.low).toBeCloseTo(0.000206, 6);
    expect(rare!.broken_share.high).toBeCloseTo(0.00292, 5);
    expect(never!.broken_share.high).toBeCloseTo(1 - 0.025 ** (1 / 3000), 7);
    expect([common!.broken_runs, common!.seeds.length, common!.examples.length]).toEqual([1500, 1000, 3]);
    expect(any.broken_runs).toBe(1502);
    expect(mixed).not.toHaveProperty("trajectory");
  });

  it("follows the share recovered up to the horizon", () => {
    const { step_s, shares } = mixed.recovered_over_time;
    expect([180, 210, 570, 600, 2700].map((t) => shares[t / step_s])).toEqual([0, 0.25, 0.25, 0.5, 0.5]);
    expect(shares).toHaveLength(2700 / step_s + 1);
  });

  it("names the open incidents first among the worst seeds", () => {
    expect(mixed.worst_seeds.map(({ command }) => command)).toEqual(["run --seed 2", "run --seed 4", "run --seed 3"]);
  });

  it("of a healthy fleet has false alarms per agent-day, and no times", () => {
    const healthy = measured(runs(24, (seed) => ({ false_alarms: seed === 5 ? 14 : 0 })));
    expect(healthy.false_alarms_per_agent_day.value).toBe(2);
    expect(healthy.mttr_s).toEqual({ value: null, low: null, high: null });
    expect(healthy.worst_seeds).toMatchObject([{ seed: 5, false_alarms: 14, recover_s: null }]);
  });
});
