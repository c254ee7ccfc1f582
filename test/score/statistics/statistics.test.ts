import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { Random } from "../../../src/sim/random.js";
import { inferCountDifference, inferRate, inferShare } from "../../../src/score/statistics/counts.js";
import { toEstimate } from "../../../src/score/statistics/estimate.js";
import { inferMean, inferMeanDifference, inferMeanTime } from "../../../src/score/statistics/means.js";
import { inferQuantile } from "../../../src/score/statistics/quantiles.js";
import { adjustByHolm, pValueOfIncrease } from "../../../src/score/statistics/p-values-and-correction.js";

const ones = (amounts) => amounts.map((amount) => ({ amount, base: 1 }));
const hits = (count, seeds) => ones(Array.from({ length: seeds }, (_, seed) => Number(seed < count)));
const upTo = (last) => Array.from({ length: last }, (_, position) => position + 1);

function coverage(trials, truth, infer) {
  const chance = new Random("coverage");
  const estimates = upTo(trials).map(() => toEstimate(infer(chance)));
  return estimates.filter(({ low, high }) => low! <= truth && truth <= high!).length / trials;
}

describe("a share", () => {
  it("has Clopper and Pearson's interval", () => {
    const { value, low, high } = toEstimate(inferShare(hits(5, 20)));
    expect([value, low, high]).toEqual([0.25, expect.closeTo(0.08657, 5), expect.closeTo(0.49105, 5)]);
  });

  it.each([30, 300, 100_000])("of no events in %i runs is bounded by 1 - 0.05^(1/n)", (seeds) => {
    expect(inferShare(hits(0, seeds)).bound(0.95)).toBeCloseTo(1 - 0.05 ** (1 / seeds), 8);
  });

  it("gains no certainty from incidents that share a seed", () => {
    const sevenfold = hits(5, 20).map(({ amount }) => ({ amount: 7 * amount, base: 7 }));
    expect(toEstimate(inferShare(sevenfold))).toEqual(toEstimate(inferShare(hits(5, 20))));
    expect(toEstimate(inferShare(sevenfold, 140))).toEqual(toEstimate(inferShare(hits(5, 20))));
  });

  it("is null without incidents", () => {
    expect(toEstimate(inferShare([{ amount: 0, base: 0 }]))).toEqual({ value: null, low: null, high: null });
  });
});

describe("a rate", () => {
  it("has the exact Poisson interval", () => {
    const { low, high } = toEstimate(inferRate(hits(10, 100)));
    expect([low, high]).toEqual([expect.closeTo(0.047954, 5), expect.closeTo(0.183904, 5)]);
    expect(inferRate(hits(0, 100)).bound(0.95)).toBeCloseTo(-Math.log(0.05) / 100, 8);
  });

  it("still covers the truth when events come in bursts", () => {
    const bursts = (chance) => inferRate(ones(upTo(100).map(() => (chance.happens(0.1) ? 8 : 0))));
    expect(coverage(400, 0.8, bursts)).toBeGreaterThan(0.93);
  });
});

describe("a mean", () => {
  it("covers the truth for skewed times, with only 30 seeds", () => {
    const skewed = (chance) => inferMean(ones(upTo(30).map(() => Math.exp(chance.normal()))));
    expect(coverage(400, Math.exp(0.5), skewed)).toBeGreaterThan(0.91);
  });

  it("weighs each incident alike, and gains no certainty from those that share a seed", () => {
    const tallies = [...ones([10, 40, 20]), { amount: 90, base: 5 }];
    expect(inferMean(tallies).value).toBe(20);
    const tripled = tallies.map(({ amount, base }) => ({ amount: 3 * amount, base: 3 * base }));
    expect(toEstimate(inferMean(tripled))).toEqual(toEstimate(inferMean(tallies)));
  });

  it("of one seed has no bounds", () => {
    expect(toEstimate(inferMean(ones([7])))).toEqual({ value: 7, low: null, high: null });
  });
});

describe("a paired difference", () => {
  it("sees a small shift under a large spread", () => {
    const before = upTo(300).map((seed) => (seed % 100) * 2);
    const after = before.map((time, seed) => time + 5 + (seed % 2));
    const { value, low, high } = toEstimate(inferMeanDifference(ones(before), ones(after)));
    expect([value, low! > 4, high! < 7]).toEqual([5.5, true, true]);
  });

  it("that no seed showed still leaves room for three seeds that differ", () => {
    const times = ones(upTo(300).map((seed) => (seed % 2 === 0 ? 100 : 300)));
    const { value, bound } = inferMeanDifference(times, times);
    expect([value, bound(0.95)]).toEqual([0, expect.closeTo((3 * 100 * Math.SQRT2) / 300, 2)]);
  });

  it("that lies in one seed is bounded about as one Poisson event is", () => {
    const { high } = toEstimate(inferMeanDifference(hits(0, 300), hits(1, 300)));
    expect(high! * 300).toBeGreaterThan(4.5);
    expect(high! * 300).toBeLessThan(6);
  });

  it("of counts cancels the events that both sides had, and bounds the new ones exactly", () => {
    const difference = inferCountDifference(hits(100, 300), hits(103, 300), inferShare);
    expect(difference.value).toBeCloseTo(0.01, 12);
    expect(difference.bound(0.95)).toBeCloseTo(inferShare(hits(3, 300)).bound(0.95), 12);
  });

  it("of shares covers the truth when both sides miss at random", () => {
    const draw = (chance, share) => ones(upTo(100).map(() => Number(chance.happens(share))));
    const infer = (chance) => inferCountDifference(draw(chance, 0.4), draw(chance, 0.5), inferShare);
    expect(coverage(400, 0.1, infer)).toBeGreaterThan(0.93);
  });

  it("always lies within its bounds, mirrors when the sides swap, and is zero between equals", () => {
    const tally = fc.nat(3).chain((base) => fc.record({ amount: fc.nat(base), base: fc.constant(base) }));
    const methods = fc.constantFrom(
      inferMeanDifference,
      (before, after) => inferCountDifference(before, after, inferShare),
      (before, after) => inferCountDifference(before, after, inferRate),
    );
    const property = fc.property(fc.array(fc.tuple(tally, tally), { maxLength: 30 }), methods, (pairs, infer) => {
      const [before, after] = [pairs.map(([one]) => one), pairs.map(([, other]) => other)];
      const [forth, back] = [infer(before, after), infer(after, before)];
      fc.pre(!Number.isNaN(forth.value));
      expect(forth.bound(0.025)).toBeLessThanOrEqual(forth.value);
      expect(forth.bound(0.975)).toBeGreaterThanOrEqual(forth.value);
      expect(back.bound(0.025)).toBeCloseTo(-forth.bound(0.975), 6);
      expect(infer(before, before).value).toBe(0);
    });
    fc.assert(property, { seed: 1, numRuns: 300 });
  });
});

describe("a quantile", () => {
  it("of 100 values has the median between ranks 40 and 61", () => {
    const values = upTo(100).map((value) => [value]);
    expect(toEstimate(inferQuantile(values, 0.5))).toEqual({ value: 50, low: 40, high: 61 });
  });

  it("has no upper bound on p95 under 72 seeds, since 0.95^71 is over 2.5%", () => {
    const p95 = (seeds) =>
      inferQuantile(
        upTo(seeds).map((value) => [value]),
        0.95,
      ).bound(0.975);
    expect([p95(71), p95(72)]).toEqual([Infinity, 72]);
  });
});

describe("the test for an increase", () => {
  it("is the exact sign test for differences of one size", () => {
    expect(pValueOfIncrease([...Array(9).fill(3), -3, 0, 0])).toBeCloseTo(11 / 1024, 9);
  });

  it("gives one huge difference no more weight than one seed", () => {
    expect(pValueOfIncrease([2700, 1, -1, 1, 1])).toBeGreaterThan(0.45);
  });

  it("is adjusted by Holm's steps, which never go down", () => {
    const adjusted = adjustByHolm([0.04, 0.01, 0.03, 0.9]);
    expect(adjusted).toEqual([0.09, 0.04, 0.09, 0.9].map((p) => expect.closeTo(p, 12)));
  });
});

it("holds a mean time in 9 of 10 studies, however rare the incident that lasts to the horizon", () => {
  for (const expected of [0.5, 1, 2, 3.2, 6]) {
    const chance = new Random("rare", expected);
    const share = expected / 30;
    const held = upTo(150).filter(() => {
      const times = upTo(30).map(() => (chance.happens(share) ? 2700 : 20 + 20 * chance.next()));
      const { low, high } = toEstimate(inferMeanTime(ones(times), 2700));
      return low! <= 30 + share * 2670 && 30 + share * 2670 <= high!;
    });
    expect(held.length / 150, `${expected} a study`).toBeGreaterThanOrEqual(0.9);
  }
});

it("makes room in a mean time for three incidents at the horizon, and in its difference for a rare long one", () => {
  const alike = ones(upTo(300).map(() => 30));
  expect(toEstimate(inferMeanTime(alike, 2730))).toEqual({ value: 30, low: 30, high: 57 });
  expect(toEstimate(inferMeanDifference(alike, alike, true)).high).toBeCloseTo((30 * -Math.log(0.025)) / 300, 2);
});
