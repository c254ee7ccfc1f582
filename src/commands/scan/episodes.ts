// The times of alerts and episodes, and the evidence for an episode.
import type { HistoryAlert, HistoryEpisode } from "../../protocol/history.js";
import type { ExplainedEpisode } from "./result.js";

export type AlertOrEpisode = HistoryAlert | HistoryEpisode;

export const toSeconds = (time: string): number => Date.parse(time) / 1000;

/** The first and the last alarm, in Unix seconds. */
export const startOf = (one: AlertOrEpisode): number => toSeconds("from" in one ? one.from : one.at);
export const endOf = (one: AlertOrEpisode): number => ("to" in one ? toSeconds(one.to) : startOf(one) + one.held_s);

/** The same for an episode and its first alert. */
export const keyOf = (one: AlertOrEpisode): string =>
  JSON.stringify([one.file, one.agent, one.diagnosis, startOf(one)]);

export function sortByTime<T extends AlertOrEpisode>(all: T[]): T[] {
  return all.sort((a, b) => startOf(a) - startOf(b));
}

/** Gives each episode the reason and the steps of its first alert. */
export function explainEpisodes(raised: { episodes: HistoryEpisode[]; alerts: HistoryAlert[] }): ExplainedEpisode[] {
  const alerts = new Map(raised.alerts.map((alert) => [keyOf(alert), alert]));
  return raised.episodes.map((episode) => {
    const { reason = "", steps = [] } = alerts.get(keyOf(episode)) ?? {};
    return { ...episode, reason, steps };
  });
}
