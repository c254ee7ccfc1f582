// Plain thresholds, several for each signal that a transcript shows. A fleet is as noisy as real agents if each of them
// fires about as often on both.
import type { WatchdogSpec } from "../../protocol/inputs.js";
import { Playback } from "../../run/history/playback.js";
import type { AgentWatch } from "../../run/history/watchdog-runner.js";
import { roundFigure } from "../../score/statistics/estimate.js";
import type { HistoryItem } from "../../telemetry/sources/history-entry.js";
import { WatchdogFeed } from "../../watchdog/feed.js";
import { startWatchdog } from "../../watchdog/watchdog.js";

const THRESHOLDS = [
  "calls.quiet_s > 30s",
  "calls.quiet_s > 1m",
  "calls.quiet_s > 2m",
  "calls.quiet_s > 4m",
  "turn.waiting_s > 1m and token_rate.tokens_per_minute == 0",
  "calls.oldest_open_s > 30s",
  "calls.oldest_open_s > 1m",
  "calls.oldest_open_s > 2m",
  "calls.oldest_open_s > 5m",
  "token_rate.tokens_per_minute > 3000",
  "token_rate.tokens_per_minute > 4500",
  "token_rate.tokens_per_minute > 6000",
  "token_rate.tool_calls_per_minute > 10",
  "token_rate.tool_calls_per_minute > 15",
  "token_rate.tool_calls_per_minute > 20",
  "turn.count_2m >= 15",
  "turn.count_2m >= 20",
  "context.steady_growth > 300",
  "context.steady_growth > 500",
  "context.steady_growth > 800",
  "context.steady_growth > 1200",
  "context_stats.context_usage_percent > 60",
  "context_stats.context_usage_percent > 80",
  "context.compactions_10m >= 1",
  "failure.streak >= 2",
  "failure.streak >= 3",
  "calls.errors_in_10 >= 1",
  "calls.errors_in_10 >= 2",
  "calls.errors_in_10 >= 3",
  "calls.errors_in_10 >= 4",
  "calls.invalid_in_10 >= 1",
  "calls.invalid_in_10 >= 2",
  'failure.kind == "timeout" and failure.age_s < 30s',
  'failure.kind in ["forbidden", "rate_limit"] and failure.age_s < 30s',
  'failure.kind == "stale_file" and failure.age_s < 30s',
  "log.denials_5m >= 1",
  "log.denials_5m >= 2",
  "calls.repeats >= 2",
  "calls.repeats >= 3",
  "calls.overwrites >= 1",
  "calls.overwrites >= 2",
  "calls.overwrites >= 3",
];

const WATCHDOG: WatchdogSpec = {
  name: "ladder",
  description: "",
  kind: "detectors",
  params: {},
  rules: Object.fromEntries(THRESHOLDS.map((when) => [when, { when, for: 0, diagnosis: when, args: {} }])),
  tripwires: {},
  detectors: {},
  runbook: {},
};

/** With fewer real episodes, chance alone may put a rate off by half. */
export const MIN_EPISODES = 10;

/** Rates are episodes per active hour. */
export interface LadderRow {
  threshold: string;
  real_episodes: number;
  real: number | null;
  simulated: number | null;
  /** Simulated divided by real. Null if there are too few real episodes to judge by. */
  ratio: number | null;
}

export const isWithin = ({ ratio }: LadderRow, factor: number): boolean =>
  ratio !== null && ratio <= factor && ratio >= 1 / factor;

/** Counts each threshold's episodes in a history, as `scan` would. */
export class Ladder {
  private readonly episodes = new Map<string, number>();
  private readonly playback: Playback;
  private active_s = 0;

  constructor(contextWindow?: number) {
    this.playback = new Playback([{ start: ({ agent }) => Promise.resolve(this.watch(agent.name)) }], contextWindow);
  }

  add(items: readonly HistoryItem[]): Promise<void> {
    return this.playback.play(items);
  }

  /** This ladder, as the real one, beside a simulated one. */
  compare(simulated: Ladder): LadderRow[] {
    return THRESHOLDS.map((threshold) => {
      const real_episodes = this.episodes.get(threshold) ?? 0;
      const [real, fleet] = [this.rate(threshold), simulated.rate(threshold)];
      const ratio = real_episodes >= MIN_EPISODES ? roundFigure(fleet / real) : null;
      return { threshold, real_episodes, real: roundFigure(real), simulated: roundFigure(fleet), ratio };
    });
  }

  private rate(threshold: string): number {
    return (3600 * (this.episodes.get(threshold) ?? 0)) / this.active_s;
  }

  private watch(name: string): AgentWatch {
    const feed = new WatchdogFeed(startWatchdog(WATCHDOG, [{ name, role: name }], []), ({ t, diagnosis, episode }) => {
      if (t === episode.from) this.episodes.set(diagnosis, (this.episodes.get(diagnosis) ?? 0) + 1);
    });
    return {
      add: (event) => feed.add(event),
      tick: (t) => void feed.tick(t),
      end: (active_s) => void (this.active_s += active_s),
    };
  }
}
