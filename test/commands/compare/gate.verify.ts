import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { table } from "../../../src/terminal/terminal.js";
import { compare } from "../../../src/commands/compare/compare.js";
import { findingsOf } from "../../../src/commands/compare/gate/findings-text.js";
import {
  differenceCoverage,
  drawing,
  gate,
  harming,
  makePool,
  mean,
  measurementCoverage,
  misnaming,
  missing,
  shareOf,
  slowing,
  trialsOf,
  type Coverage,
  type Pool,
  type Watchdog,
} from "./resampling.js";

const POOL_SEEDS = Number(process.env.GATE_POOL_SEEDS ?? 1000);
/** Apart from the seeds on which the method was worked out. */
const FIRST_SEED = 2001;
const TRIALS = Number(process.env.GATE_TRIALS ?? 200);
const NOISY: Watchdog[] = ["default", "retuned"];

const percent = (share: number) => `${(100 * share).toFixed(1)}%`;
const failed = ({ verdict }: { verdict: string }) => verdict === "fail";

describe("the gate, on studies of 300 seeds drawn from a pool of real runs", () => {
  const rows: string[][] = [];
  let pool: Pool;
  beforeAll(async () => void (pool = await makePool(["core"], POOL_SEEDS, FIRST_SEED)));
  afterAll(() => console.log(`Pool: ${POOL_SEEDS} seeds of core. Trials: ${TRIALS}.\n${table([], rows)}`));

  it("finds exactly zero between a watchdog and itself, and passes it", async () => {
    // A rule that never holds makes these other inputs, so both sides are really run.
    const set = ["watchdog.rules.never.when=heartbeat.age_s > 1000h", "watchdog.rules.never.diagnosis=pod-crash"];
    const result = await compare("core", { set });
    expect(result.warnings).toEqual([expect.stringContaining("no difference to any run")]);
    expect(new Set(findingsOf(result).map(({ difference }) => difference.value))).toEqual(new Set([0]));
    expect(result.verdict).toBe("pass");
  });

  it.each<[Watchdog[]]>([[NOISY], [["default", "triage"]]])(
    "fails at most 5 in 100 of equal watchdogs that each toss a coin between %j",
    (watchdogs) => {
      const trials = trialsOf(TRIALS, drawing(pool, watchdogs, watchdogs));
      const [fails, passes] = [shareOf(trials, failed), shareOf(trials, ({ verdict }) => verdict === "pass")];
      rows.push([
        `equal and noisy (${watchdogs.join(" or ")})`,
        `fails ${percent(fails)}`,
        `passes ${percent(passes)}`,
      ]);
      expect(fails).toBeLessThanOrEqual(0.05);
    },
  );

  it.each([
    ["mttd_s", "detect_s"],
    ["mttr_s", "recover_s"],
  ] as const)(
    "fails at least 95 in 100 of slowdowns by three tenths of one scenario's %s over 60 s, amid noise",
    (metric, time) => {
      const truth = gate(pool.map((runs) => ({ baseline: runs.default, candidate: runs.default }))).scenarios;
      const slow = [...pool.keys()].filter((scenario) => (truth[scenario]![metric]?.baseline ?? 0) > 60);
      expect(slow).not.toEqual([]);
      for (const scenario of slow) {
        const trials = trialsOf(Math.ceil(TRIALS / 3), harming(drawing(pool, NOISY, NOISY), slowing(time), scenario));
        const fails = shareOf(trials, ({ scenarios }) => failed(scenarios[scenario]![metric]!));
        rows.push([`${metric} 30% slower in ${pool[scenario]!.scenario}`, `fails ${percent(fails)}`, ""]);
        expect.soft(fails, pool[scenario]!.scenario).toBeGreaterThanOrEqual(0.95);
      }
    },
  );

  it("fails at least 95% of candidates with 5% new misses, amid noise", () => {
    const alone = pool.filter(({ scenario }) => ["healthy", "mcp-drop"].includes(scenario));
    const inOne = pool.findIndex(({ scenario }) => scenario === "mcp-drop");
    const cases = {
      "all of core": harming(drawing(pool, NOISY, NOISY), missing),
      "mcp-drop, compared alone": harming(drawing(alone, NOISY, NOISY), missing),
      "mcp-drop, within core": harming(drawing(pool, NOISY, NOISY), missing, inOne),
    };
    for (const [where, draw] of Object.entries(cases)) {
      const fails = shareOf(trialsOf(TRIALS, draw), failed);
      rows.push([`5% new misses in ${where}`, `fails ${percent(fails)}`, ""]);
      expect.soft(fails, where).toBeGreaterThanOrEqual(0.95);
    }
  });

  it("fails at least 95% of candidates with 5% new wrong diagnoses in one scenario, amid noise", () => {
    const inOne = pool.findIndex(({ scenario }) => scenario === "mcp-drop");
    const fails = shareOf(trialsOf(TRIALS, harming(drawing(pool, NOISY, NOISY), misnaming, inOne)), failed);
    rows.push(["5% new wrong diagnoses in mcp-drop, within core", `fails ${percent(fails)}`, ""]);
    expect(fails).toBeGreaterThanOrEqual(0.95);
  });

  it.each<[string, () => Coverage[]]>([
    ["figure", () => (["default", "triage"] as const).map((watchdog) => measurementCoverage(pool, TRIALS, watchdog))],
    [
      "difference",
      () => (["triage", "retuned"] as const).map((one) => differenceCoverage(pool, TRIALS, one, "default")),
    ],
  ])("has intervals that hold the truth in at least 93 of 100 studies, for each %s", (kind, measure) => {
    const coverages = measure();
    for (const figure of Object.keys(coverages[0]!)) {
      const cells = coverages.flatMap((coverage) => Object.entries(coverage[figure]!));
      const covered = mean(cells.map(([, share]) => share));
      const [scenario, least] = cells.sort(([, one], [, other]) => one - other)[0]!;
      rows.push([`${kind} ${figure}`, `covers ${percent(covered)}`, `least ${percent(least)}, in ${scenario}`]);
      expect.soft(covered, figure).toBeGreaterThanOrEqual(0.93);
      if (kind === "figure" && figure === "mttd_s") expect.soft(least, scenario).toBeGreaterThanOrEqual(0.9);
    }
  });
});
