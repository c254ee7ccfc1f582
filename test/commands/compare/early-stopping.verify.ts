// The gate's error rates with early stops, against those of the same studies run to the end. The runs are made up, so
// that the truth is known exactly.
import { afterAll, describe, expect, it } from "vitest";
import { mayStop } from "../../../src/commands/compare/early-stopping.js";
import { readMargins } from "../../../src/commands/compare/gate/margins.js";
import { judge } from "../../../src/commands/compare/gate/verdicts.js";
import type { Pair } from "../../../src/commands/compare/paired-runs.js";
import { Random } from "../../../src/sim/random.js";
import { DEFAULT_SEEDS, EARLY_CHECKS } from "../../../src/study/defaults.js";
import type { IncidentSummary } from "../../../src/study/run-summary.js";
import { table } from "../../../src/terminal/terminal.js";
import { faulty, OPEN, UNSEEN } from "../../study/fake-runs.js";
import { shareOf } from "./resampling.js";

const TRIALS = Number(process.env.GATE_TRIALS ?? 200);
const margins = readMargins();
const unchanged = faulty(DEFAULT_SEEDS);
const recoveryTime = (chance: Random) => 150 + chance.between({ min: 0, max: 10 }) ** 2 * 1.5;

type Change = (recover_s: number, chance: Random) => Partial<IncidentSummary>;
/** On a third of the seeds the sides part ways, and the recovery is drawn anew. */
const noisy =
  (factor: number): Change =>
  (recover_s, chance) => ({ recover_s: factor * (chance.happens(1 / 3) ? recoveryTime(chance) : recover_s) });
const rarely =
  (share: number, harm: Partial<IncidentSummary>): Change =>
  (recover_s, chance) => ({ recover_s, ...(chance.happens(share) && harm) });

/** One scenario that is changed, beside enough others to settle the figures over all scenarios. */
function studyOf(changed: Pair, seeds: number): Pair[] {
  const same = unchanged.slice(0, seeds);
  const pair = { baseline: changed.baseline.slice(0, seeds), candidate: changed.candidate.slice(0, seeds) };
  return [pair, ...Array.from({ length: 7 }, () => ({ baseline: same, candidate: same }))];
}

function trial(change: Change, checks: number[], number: number) {
  const chance = new Random("trial", number);
  const times = unchanged.map(() => recoveryTime(chance));
  const pair = {
    baseline: faulty(DEFAULT_SEEDS, (seed) => ({ recover_s: times[seed - 1] })),
    candidate: faulty(DEFAULT_SEEDS, (seed) => change(times[seed - 1]!, chance)),
  };
  const stop = checks.find((seeds) => mayStop(studyOf(pair, seeds), margins)[0]);
  const whole = judge(studyOf(pair, DEFAULT_SEEDS), margins).verdict;
  return { whole, early: stop === undefined ? whole : judge(studyOf(pair, stop), margins).verdict };
}

describe("stopping early", () => {
  const rows: string[][] = [];
  afterAll(() =>
    console.log(`Trials: ${TRIALS}.\n${table(["candidate", "verdict", "every seed", "early stops"], rows)}`),
  );

  it.each<[string, Change, string, [number, number], number[]?]>([
    ["equal and noisy", noisy(1), "fail", [0, 0.05]],
    ["slower by exactly the margin", noisy(1.1), "pass", [0, 0.05]],
    ["30% slower", noisy(1.3), "fail", [0.95, 1]],
    ["5% new misses", rarely(0.05, UNSEEN), "fail", [0.95, 1]],
    ["2% never recover, where the change is at work", rarely(0.02, OPEN), "pass", [0, 0.05], EARLY_CHECKS.slice(-1)],
    // The docs state this one as a limit.
    ["2% never recover, elsewhere", rarely(0.02, OPEN), "pass", [0, 0.2]],
  ])(
    "keeps the error rate for a candidate that is %s",
    (name, change, verdict, [least, most], checks = EARLY_CHECKS) => {
      const trials = Array.from({ length: TRIALS }, (_, number) => trial(change, checks, number));
      const [whole, early] = (["whole", "early"] as const).map((how) => shareOf(trials, (one) => one[how] === verdict));
      rows.push([name, verdict, ...[whole!, early!].map((share) => `${(100 * share).toFixed(1)}%`)]);
      expect(early).toBeGreaterThanOrEqual(least);
      expect(early).toBeLessThanOrEqual(most);
    },
  );
});
