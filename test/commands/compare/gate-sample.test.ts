// A small sample of gate.verify.ts.
import { beforeAll, describe, expect, it } from "vitest";
import {
  differenceCoverage,
  drawing,
  harming,
  makePool,
  mean,
  missing,
  shareOf,
  slowing,
  trialsOf,
  type Draw,
  type Pool,
} from "./resampling.js";

const TRIALS = 20;
const failures = (draw: Draw) => shareOf(trialsOf(TRIALS, draw), ({ verdict }) => verdict === "fail");

describe("the gate, on studies drawn from a small pool of real runs", () => {
  let pool: Pool;
  let noisy: Draw;
  beforeAll(async () => {
    pool = await makePool(["reasoning-loop"], 20);
    noisy = drawing(pool, ["default", "retuned"], ["default", "retuned"]);
  });

  it("seldom fails two equal but noisy watchdogs", () => {
    expect(failures(noisy)).toBeLessThanOrEqual(0.1);
  });

  it("fails a 30% slowdown, and 5% new misses", () => {
    expect(failures(harming(noisy, slowing("recover_s")))).toBeGreaterThanOrEqual(0.9);
    expect(failures(harming(noisy, missing))).toBeGreaterThanOrEqual(0.85);
  });

  it("has intervals that hold the pool's own differences", () => {
    const coverage = differenceCoverage(pool, TRIALS, "triage", "default");
    expect(mean(Object.values(coverage).flatMap(Object.values))).toBeGreaterThanOrEqual(0.9);
  });
});
