import { NO_SEED } from "../score/recorded/recorded-result.js";
import type { RunSummary } from "./run-summary.js";

/** The runs that a study has finished, by arm and seed. They may be added in any order. */
export class FinishedRuns {
  private readonly arms: Map<number, RunSummary>[] = [];
  /** By arm. Nearly all runs break no trajectory expectation, so they share one list to save memory. */
  private readonly unbrokenTrajectories: RunSummary["trajectory"][] = [];

  add(arm: number, run: RunSummary): void {
    if (run.trajectory?.every(({ broken }) => !broken))
      run.trajectory = this.unbrokenTrajectories[arm] ??= run.trajectory;
    (this.arms[arm] ??= new Map()).set(run.seed, run);
  }

  has(arm: number, seed: number): boolean {
    return this.arms[arm]?.has(seed) ?? false;
  }

  get(arm: number, seeds: readonly number[]): RunSummary[] {
    return seeds.map((seed) => {
      const run = this.arms[arm]?.get(seed);
      if (run === undefined) throw new Error(`Seed ${seed} of arm ${arm} has not been run.`);
      return run;
    });
  }

  /** The seeds that an arm has run, in order. */
  seedsOf(arm: number): number[] {
    return [...(this.arms[arm]?.keys() ?? [])].sort((one, other) => one - other);
  }

  keepOnly(seedsOf: (arm: number) => readonly number[]): void {
    this.arms.forEach((runs, arm) => {
      const kept = new Set(seedsOf(arm));
      for (const seed of runs.keys()) if (!kept.has(seed)) runs.delete(seed);
    });
  }

  /** The one run of a recorded scenario's arm. */
  getRecorded(arm: number): RunSummary {
    return this.get(arm, [NO_SEED])[0] as RunSummary;
  }

  /** Ordered by arm, then by seed. */
  *[Symbol.iterator](): Generator<[arm: number, run: RunSummary]> {
    for (const [arm, runs = new Map<number, RunSummary>()] of this.arms.entries()) {
      for (const run of [...runs.values()].sort((one, other) => one.seed - other.seed)) yield [arm, run];
    }
  }

  totalSimulated_s(): number {
    let total_s = 0;
    for (const [, run] of this) total_s += run.simulated_s;
    return Math.round(total_s);
  }
}
