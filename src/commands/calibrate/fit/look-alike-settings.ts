import type { FleetSpec, Range } from "../../../protocol/inputs.js";
import type { Frequency } from "./frequency.js";
import { fitSpread } from "./log-normal.js";
import type { LookAlikeSample } from "./look-alike-sample.js";
import { createSetting, type Setting, withTarget } from "./setting.js";

/** The rare look-alikes need many turns before their absence says anything. */
const MIN_SAMPLES = { turns: 500, turnsForBursts: 100, mcpCalls: 300, values: 30, runs: 10 };

const meanOf = ({ min, max }: Range): number => (min + max) / 2;

/** The look-alikes that steps show, but for `planning`, which is fitted with the turns' times. */
export function lookAlikeSettings(sample: LookAlikeSample, { tasks, look_alikes }: FleetSpec): Setting[] {
  const { turns, active_s, bursts, burstGrowths, providerErrorRuns, probes } = sample;
  const path = (key: string): string[] => ["look_alikes", ...key.split(".")];
  const [stages, allTasks] = [active_s / meanOf(tasks.stage), active_s / meanOf(tasks.length)];
  // Half an occurrence is added, since what a few hours did not show still happens now and then.
  const chance = (key: string, occurrences: number, occasions: number, needs = MIN_SAMPLES.turns): Setting =>
    createSetting(path(key), "share", turns, needs, () => (occurrences + 0.5) / occasions);
  const share = (key: string, { count, share }: Frequency, needs: number): Setting =>
    createSetting(path(key), "share", count, needs, () => Math.min(0.9, share));

  // About half of an exploration's turns are bursts. Other turns make that many calls by chance.
  const burstsIfAlways = (stages * meanOf(look_alikes.exploration.turns)) / 2;
  const explained = Math.max(0, bursts.hits - turns * sample.parallelCalls ** 2);
  const exploration = chance("exploration.chance", explained, burstsIfAlways, MIN_SAMPLES.turnsForBursts);
  const growth = createSetting(path("exploration.growth"), "tokens", burstGrowths.count, MIN_SAMPLES.values, () => ({
    ...fitSpread(burstGrowths, { ...look_alikes.exploration.growth, tail: undefined }),
  }));
  const errors = createSetting(
    path("provider_errors.errors"),
    "tokens",
    providerErrorRuns.count,
    MIN_SAMPLES.runs,
    () => ({
      min: 1,
      max: 2 * providerErrorRuns.quantile(0.5) + 1,
    }),
  );
  return [
    withTarget(share("overwrites.chance", sample.overwrites, MIN_SAMPLES.runs), 1),
    chance("polling.chance", sample.polls, stages),
    chance("stray_denial.chance", sample.denialRuns - probes, turns),
    share("stray_denial.denied_again", sample.deniedAgain, MIN_SAMPLES.runs),
    chance("probing.chance", probes, allTasks),
    { ...withTarget(exploration, 1), target: bursts.share, scale: bursts.hits / burstsIfAlways },
    growth,
    share("mcp_blips.chance", sample.mcpBlips, MIN_SAMPLES.mcpCalls),
    chance("provider_errors.chance", providerErrorRuns.count, turns),
    errors,
    chance("failed_requests.chance", sample.failedRequests, turns),
    chance("failed_checks.chance", sample.failedChecks.hits, Math.max(stages, sample.failedChecks.count)),
    share("failed_checks.fails_again", sample.failedChecksAgain, MIN_SAMPLES.values),
  ];
}
