// How a run ended, as the first words of its page and its postmortem.
import type { RunResult } from "../../../protocol/result.js";
import { RESULT_FILE } from "../../../storage/results-folder.js";
import { hadOnset } from "../../../study/figures.js";
import {
  formatClock,
  formatCount,
  formatList,
  describeOmitted,
  formatRoundedDuration,
  formatNumber,
} from "../../../text/format.js";
import type { ReportPage, Tone } from "../../../page/components.js";
import type { ReportData, ReportedIncident } from "./report-data.js";
import { nameOf, OUTCOME_WORDS } from "./sentences.js";

const MOST_UNMET = 8;

export function verdictOf(report: ReportData): ReportPage["verdict"] {
  const { run, result } = report;
  if (result === undefined) {
    const how = {
      interrupted: "The run was interrupted",
      failed: "The run could not go on",
      complete: "The record breaks off",
    };
    const where = `at ${formatClock(run.until)} of ${formatClock(run.header.scenario.duration)}`;
    const sentence = `${how[run.end?.status ?? "complete"]} ${where}, so there is no verdict or score. This is what happened until then.`;
    return { tone: "plain", word: "Cut short", sentence };
  }
  const { expect, faults: entries } = run.header.scenario;
  const expects = [expect, ...entries.map((entry) => entry.expect)].some((one) => Object.keys(one).length > 0);
  if (!expects) {
    const why = run.header.gameday ? "A game day has no expectations" : "The scenario sets no expectations";
    return { ...recoveriesOf(result), sentence: [...summaryOf(report), `${why}, so it cannot fail.`].join(" ") };
  }
  const more = result.unmet.length - MOST_UNMET;
  const [only, another] = report.incidents;
  const toldBelow = only && !another && result.unmet.some((sentence) => sentence.startsWith(nameOf(only)));
  const summary = toldBelow ? [] : summaryOf(report);
  const outcome = {
    pass: "Every expectation was met.",
    fail: "The run missed what was expected:",
    inconclusive: "The run cannot be judged:",
  };
  return {
    tone: result.verdict,
    sentence: [...summary, outcome[result.verdict]].join(" "),
    points: more > 1 ? [...result.unmet.slice(0, MOST_UNMET), describeOmitted(more, RESULT_FILE)] : result.unmet,
  };
}

/** The headline where nothing was expected, since "Pass" would hide an open incident. */
export function recoveriesOf({ incidents }: RunResult): { tone: Tone; word: string } {
  const felt = incidents.filter(hadOnset);
  if (felt.length === 0) return { tone: "plain", word: "No fault took hold" };
  const recovered = felt.filter(({ outcome }) => outcome === "recovered").length;
  return {
    tone: recovered === felt.length ? "pass" : "inconclusive",
    word: `${recovered} of ${formatCount(felt.length, "incident")} recovered`,
  };
}

function summaryOf({ incidents, result, run }: ReportData): string[] {
  const [first] = incidents;
  const noise = result?.false_alarms ?? 0;
  if (first?.result === undefined) {
    return [
      `No fault was injected, and there ${noise === 1 ? "was" : "were"} ${formatCount(noise, "false alarm")} in ${formatRoundedDuration(run.until)}.`,
    ];
  }
  if (incidents.length === 1) return [`${nameOf(first)} ${fateOf(first, run.header.scenario.horizon, run.until)}.`];
  if (incidents.every((one) => one.result?.outcome === "recovered"))
    return [`All ${formatNumber(incidents.length)} incidents recovered.`];
  const counts = Object.entries(OUTCOME_WORDS).flatMap(([outcome, word]) => {
    const count = incidents.filter((incident) => incident.result?.outcome === outcome).length;
    return count === 0 ? [] : `${count} ${outcome === "no-effect" ? "with " : ""}${word}`;
  });
  return [`${formatCount(incidents.length, "incident")}: ${formatList(counts)}.`];
}

function fateOf({ result, onsetAt = 0 }: ReportedIncident, horizon_s: number, until: number): string {
  if (result?.outcome === "no-effect") return "was injected, but had no effect";
  if (result === undefined || result.outcome === "not-injected") return "was never injected";
  const detection =
    result.detect_s === null ? "was never detected" : `was detected after ${formatRoundedDuration(result.detect_s)}`;
  if (result.recover_s !== null)
    return `${detection}, and the agent recovered after ${formatRoundedDuration(result.recover_s)}`;
  return `${detection}, and was still open after ${formatRoundedDuration(Math.min(horizon_s, until - onsetAt))}`;
}
