// Shares and rates of events. The bootstrap fails where events are rare, so these use exact distributions.
import jStat from "jstat";
import { NO_INFERENCE, type Inference } from "./estimate.js";
import { effectiveCount, ratio, residuals, sum, total, type Tally } from "./tally.js";

/**
 * Clopper and Pearson's interval. The incidents of one run together count as one trial. Pass `trials` when each
 * tally pools several runs. The runs then count as separate trials, reduced by the correlation that the seeds show.
 */
export function inferShare(tallies: readonly Tally[], trials?: number): Inference {
  const value = ratio(tallies);
  if (Number.isNaN(value)) return NO_INFERENCE;
  const seeds = effectiveCount(tallies.map(({ base }) => base));
  const variance = sum(residuals(tallies), (residual) => residual ** 2) / total(tallies).base ** 2;
  const impliedTrials = variance === 0 ? Infinity : (value * (1 - value)) / variance;
  const effectiveTrials = Math.max(seeds, Math.min(trials ?? seeds, impliedTrials));
  const hits = Math.min(1, value) * effectiveTrials;
  return {
    value,
    bound(level) {
      if (level < 0.5) return hits === 0 ? 0 : Math.min(value, jStat.beta.inv(level, hits, effectiveTrials - hits + 1));
      return hits === effectiveTrials ? 1 : Math.max(value, jStat.beta.inv(level, hits + 1, effectiveTrials - hits));
    },
  };
}

/** The exact Poisson interval, widened for overdispersion when the seeds show that events come in bursts. */
export function inferRate(tallies: readonly Tally[]): Inference {
  const { amount, base } = total(tallies);
  if (base === 0) return NO_INFERENCE;
  const value = amount / base;
  const burst = amount === 0 ? 1 : eventsPerBurst(tallies, amount);
  const bursts = amount / burst;
  return {
    value,
    bound(level) {
      if (level > 0.5) return jStat.gamma.inv(level, bursts + 1, burst) / base;
      return amount === 0 ? 0 : Math.min(value, jStat.gamma.inv(level, bursts, burst) / base);
    },
  };
}

function eventsPerBurst(tallies: readonly Tally[], events: number): number {
  const seeds = tallies.length;
  if (seeds < 2) return Math.max(1, events);
  const dispersion = (sum(residuals(tallies), (residual) => residual ** 2) * seeds) / (seeds - 1) / events;
  const smallSampleFactor = (jStat.studentt.inv(0.975, seeds - 1) / jStat.normal.inv(0.975, 0, 1)) ** 2;
  return 1 + Math.max(0, dispersion - 1) * smallSampleFactor;
}

/**
 * Candidate minus baseline, paired by seed. Events that both sides had cancel. Those gained and those
 * lost each get an exact interval from `infer`, and the two are joined by Zou and Donner's method (MOVER). With none
 * lost, the bound is just the exact one on those gained.
 */
export function inferCountDifference(
  baseline: readonly Tally[],
  candidate: readonly Tally[],
  infer: (tallies: readonly Tally[]) => Inference,
): Inference & { perSeed: number[] } {
  const value = ratio(candidate) - ratio(baseline);
  if (Number.isNaN(value)) return { ...NO_INFERENCE, perSeed: [] };
  const [baseBefore, baseAfter] = [total(baseline).base, total(candidate).base];
  const commonBase = Math.min(baseBefore, baseAfter);
  const [scaleBefore, scaleAfter] = [commonBase / baseBefore, commonBase / baseAfter];
  const changes = candidate.map((after, seed): Tally => {
    const before = baseline[seed] as Tally;
    return {
      amount: after.amount * scaleAfter - before.amount * scaleBefore,
      base: (after.base * scaleAfter + before.base * scaleBefore) / 2,
    };
  });
  const gains = changes.map(({ amount, base }) => ({ amount: Math.max(0, amount), base }));
  const losses = changes.map(({ amount, base }) => ({ amount: Math.max(0, -amount), base }));
  const [gained, lost] = [infer(gains), infer(losses)];
  const gainLossCorrelation = correlation(residuals(gains), residuals(losses));
  return {
    value,
    perSeed: changes.map(({ amount }) => amount),
    bound(level) {
      const gainError = Math.abs(gained.bound(level) - gained.value);
      const lossError = Math.abs(lost.bound(1 - level) - lost.value);
      const variance = gainError ** 2 + lossError ** 2 - 2 * Math.min(0, gainLossCorrelation) * gainError * lossError;
      return value + Math.sign(level - 0.5) * Math.sqrt(variance);
    },
  };
}

function correlation(first: readonly number[], second: readonly number[]): number {
  const scale = Math.sqrt(sum(first, (value) => value ** 2) * sum(second, (value) => value ** 2));
  return scale === 0
    ? 0
    : first.reduce((productSum, value, seed) => productSum + value * (second[seed] as number), 0) / scale;
}
