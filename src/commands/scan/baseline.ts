// Compares a watchdog's alerts and episodes with a baseline's.
import type { AgentAlerts } from "../../run/history/watchdog-runner.js";
import { type AlertOrEpisode, endOf, explainEpisodes, sortByTime, startOf } from "./episodes.js";
import { rateDifference, rateOf } from "./rates.js";
import type { BaselineComparison } from "./result.js";

/** Two watchdogs' alerts or episodes match if they have the same diagnosis and come within this time of each other. */
const MATCH_WINDOW_S = 120;

const matchableUntil = (one: AlertOrEpisode): number => endOf(one) + MATCH_WINDOW_S;

/** `before` holds what the baseline raised and `after` what the watchdog did, for the same agents in the same order. */
export function compareWithBaseline(baseline: string, before: AgentAlerts[], after: AgentAlerts[]): BaselineComparison {
  const [alertsBefore, alertsAfter] = [before.map(({ alerts }) => alerts), after.map(({ alerts }) => alerts)];
  const [episodesBefore, episodesAfter] = [before.map(explainEpisodes), after.map(explainEpisodes)];
  return {
    watchdog: baseline,
    alerts: alertsBefore.flat().length,
    alerts_per_active_hour: rateOf(before, "alerts"),
    difference: rateDifference(before, after, "alerts"),
    added: onlyIn(alertsAfter, alertsBefore),
    removed: onlyIn(alertsBefore, alertsAfter),
    episodes: episodesBefore.flat().length,
    episodes_per_active_hour: rateOf(before, "episodes"),
    episode_difference: rateDifference(before, after, "episodes"),
    added_episodes: onlyIn(episodesAfter, episodesBefore),
    removed_episodes: onlyIn(episodesBefore, episodesAfter),
  };
}

function onlyIn<T extends AlertOrEpisode>(byAgent: T[][], othersByAgent: T[][]): T[] {
  return sortByTime(byAgent.flatMap((own, agent) => findUnmatched(own, othersByAgent[agent] ?? [])));
}

/** Those of `own` that have no match in `others`, each of which can match only once. Both are sorted by time. */
function findUnmatched<T extends AlertOrEpisode>(own: T[], others: T[]): T[] {
  // By diagnosis, with the earliest last.
  const unclaimed = new Map<string, T[]>(others.map(({ diagnosis }) => [diagnosis, []]));
  for (const other of others.toReversed()) unclaimed.get(other.diagnosis)?.push(other);
  return own.filter((one) => {
    const candidates = unclaimed.get(one.diagnosis) ?? [];
    candidates.length = candidates.findLastIndex((other) => matchableUntil(other) >= startOf(one)) + 1;
    const earliest = candidates.at(-1);
    const matched = earliest !== undefined && startOf(earliest) <= matchableUntil(one);
    if (matched) candidates.pop();
    return !matched;
  });
}
