// Works out when the trouble behind each episode began. An alarm always comes later.
import { RecentValues } from "../../../telemetry/sliding-windows.js";
import type { HistoryFile } from "../../../telemetry/sources/files.js";
import type { HistoryAgent, HistoryEntry } from "../../../telemetry/sources/history-entry.js";
import { readHistory, type ReadOptions } from "../../../telemetry/sources/read-history.js";
import { mcpServerOf } from "../../../telemetry/tool-calls/mcp-tool-names.js";
import { startOf } from "../episodes.js";
import type { ExplainedEpisode } from "../result.js";
import { workOf } from "./time-window.js";

const MAX_ENTRIES_BEFORE_ALARM = 500;
/** An alarm that comes this far into a wait is put down to the wait, and not to the steps before it. */
const MIN_WAIT_S = 60;
/** A failure or a repeat bears on an alarm only if it is among this many of the latest results. */
const RECENT_RESULTS = 5;

/** For each episode, its onset in Unix seconds. */
export async function findOnsets(
  files: readonly HistoryFile[],
  episodes: readonly ExplainedEpisode[],
  options: ReadOptions,
): Promise<Map<ExplainedEpisode, number>> {
  const onsets = new Map<ExplainedEpisode, number>();
  const agents = new Map<HistoryAgent, { recent: RecentValues<HistoryEntry>; open: ExplainedEpisode[] }>();
  const follow = (agent: HistoryAgent, entry?: HistoryEntry): void => {
    const state = agents.get(agent) ?? {
      recent: new RecentValues<HistoryEntry>(MAX_ENTRIES_BEFORE_ALARM),
      open: episodes.filter((episode) => episode.file === agent.file && episode.agent === agent.name),
    };
    agents.set(agent, state);
    while (state.open[0] !== undefined && startOf(state.open[0]) < (entry?.at ?? Infinity)) {
      const episode = state.open.shift() as ExplainedEpisode;
      const before = state.recent.values;
      // The subagents of one file share a name, so the episode's last step tells them apart.
      if (before.findLast(({ step }) => step)?.line === episode.steps.at(-1)?.line || episode.steps.length === 0)
        onsets.set(episode, Math.min(onsets.get(episode) ?? Infinity, onsetOf(before, entry, startOf(episode))));
    }
    if (entry === undefined) agents.delete(agent);
    else if (state.open.length > 0) state.recent.add(entry);
  };
  if (episodes.length > 0) {
    await readHistory(
      files,
      (items) => items.forEach((item) => ("ended" in item ? follow(item.ended) : follow(item.agent, item))),
      options,
    );
  }
  return onsets;
}

/** `next` is the first entry after the alarm. */
function onsetOf(before: readonly HistoryEntry[], next: HistoryEntry | undefined, alarm: number): number {
  const waitStart = startOfWait(before, Math.min(alarm, next ? workOf(next).from : alarm));
  if (alarm - waitStart >= MIN_WAIT_S) return waitStart;
  const results = before.filter(({ step }) => step?.event_type === "tool_result");
  const firsts = [firstFailure(results), firstRepeat(before), firstTurnWithoutCalls(before)];
  return Math.min(waitStart, ...firsts.flatMap((entry) => (entry ? workOf(entry).from : [])));
}

/** Goes back to the last step, over unbroken work, and over idle times between logged errors. */
function startOfWait(before: readonly HistoryEntry[], start: number): number {
  for (const entry of before.toReversed()) {
    if (entry.step !== undefined || (entry.log === undefined && entry.at < start - 1)) break;
    start = workOf(entry).from;
  }
  return start;
}

/** The first of the latest run of failures. Other tools may succeed in between, and one server counts as one tool. */
function firstFailure(results: readonly HistoryEntry[]): HistoryEntry | undefined {
  const toolOf = ({ step }: HistoryEntry): string | undefined => mcpServerOf(step?.tool_name ?? "") ?? step?.tool_name;
  let first = results.slice(-RECENT_RESULTS).findLast(({ step }) => step?.is_error);
  if (first === undefined) return undefined;
  const tool = toolOf(first);
  let isUnbroken = true;
  for (const result of results.slice(0, results.indexOf(first)).reverse()) {
    const failed = result.step?.is_error === true;
    if (!failed && toolOf(result) === tool) break;
    isUnbroken &&= failed;
    if (failed && (isUnbroken || toolOf(result) === tool)) first = result;
  }
  return first;
}

/** The first call of a cycle that has come at least twice, up to the alarm. */
function firstRepeat(before: readonly HistoryEntry[]): HistoryEntry | undefined {
  const calls = before.filter(({ step }) => step?.event_type === "tool_call").reverse();
  const keys = calls.map(({ step }) => JSON.stringify([step?.tool_name, { ...step?.tool_args, description: "" }]));
  for (let length = 1; length <= RECENT_RESULTS; length++) {
    const matched = keys.findIndex((key, index) => key !== keys[index + length]);
    if (matched >= length) return calls[matched + length - 1];
  }
  return undefined;
}

/** The first of the latest turns, if there are several, that made no call. */
function firstTurnWithoutCalls(before: readonly HistoryEntry[]): HistoryEntry | undefined {
  const turns = before.slice(before.findLastIndex(({ step }) => step && step.event_type !== "turn") + 1);
  return turns.filter(({ step }) => step).length >= RECENT_RESULTS ? turns[0] : undefined;
}
