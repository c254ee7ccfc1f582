// What the page and the postmortem both say about a run.
import { faults } from "../../faults/index.js";
import type { Fork, RecordHeader } from "../../protocol/record.js";
import type { IncidentResult, Outcome, RunResult } from "../../protocol/result.js";
import { changesOf } from "../../replay/changes.js";
import { formatChange } from "../../study/output/format.js";
import type { Report, Tile, Tone } from "../parts.js";
import { clock, counted, listed, took, whole } from "../../words.js";
import type { Account, IncidentAccount } from "./account.js";

const MOST_UNMET = 8;
const MOST_CHANGES = 6;
const DOLLARS = new Intl.NumberFormat("en-US", { style: "currency", currency: "USD" });

export const OUTCOMES: Record<Outcome, string> = {
  recovered: "recovered",
  open: "open",
  "no-effect": "no effect",
  "not-injected": "not injected",
};

export const FURTHER_REMEDIES =
  "Each further remedy under a false alarm counts as one more, so their total can be higher than the lines marked here.";

export const nameOf = ({ fault, agent }: IncidentAccount): string => `${fault} on ${agent}`;

export function settingOf({ seed, scenario, watchdog, fleet, engine, forks = [] }: RecordHeader): string {
  const real = [engine.broker === "nats" && "NATS", engine.cluster !== "embedded" && "Kubernetes"].filter(
    (part) => part !== false,
  );
  const parts =
    real.length === 0
      ? "Embedded engine: every part is simulated."
      : `Live at ${engine.speed}× speed, with real ${listed(real)}; the rest is simulated.`;
  const forked = forks.map(({ from_s, draws, before }, position) => {
    const changes = changesIn(before, forks[position + 1]?.before ?? { scenario, fleet, watchdog });
    const fresh = draws === undefined ? "" : `, with fresh draws ${draws},`;
    return `Forked at ${clock(from_s)}${fresh} from a run with watchdog ${before.watchdog.name} and fleet ${before.fleet.name}. ${changes} `;
  });
  return `Seed ${seed}, watchdog ${watchdog.name}, fleet ${fleet.name}. ${forked.join("")}${parts}`;
}

function changesIn(before: Fork["before"], after: Fork["before"]): string {
  const changes = changesOf(before, after, true).map((change) =>
    formatChange(change, 60).replace(/\.removed: added true$/, ": removed"),
  );
  if (changes.length === 0) return "The fork changed no setting.";
  const more = changes.length > MOST_CHANGES ? [`and ${changes.length - MOST_CHANGES} more`] : [];
  return `The fork changed ${[...changes.slice(0, MOST_CHANGES), ...more].join("; ")}.`;
}

export function verdictOf(account: Account): Report["verdict"] {
  const { story, result } = account;
  if (result === undefined) {
    const how = {
      interrupted: "The run was interrupted",
      failed: "The run could not go on",
      complete: "The record breaks off",
    };
    const where = `at ${clock(story.until)} of ${clock(story.header.scenario.duration)}`;
    const sentence = `${how[story.end?.status ?? "complete"]} ${where}, so there is no verdict or score. This is what happened until then.`;
    return { tone: "plain", word: "Cut short", sentence };
  }
  const { expect, faults: entries } = story.header.scenario;
  const expects = [expect, ...entries.map((entry) => entry.expect)].some((one) => Object.keys(one).length > 0);
  if (!expects) {
    const why = story.header.gameday ? "A game day has no expectations" : "The scenario sets no expectations";
    return { ...recoveriesOf(result), sentence: [...summaryOf(account), `${why}, so it cannot fail.`].join(" ") };
  }
  const more = result.unmet.length - MOST_UNMET;
  const [only, another] = account.incidents;
  const toldBelow = only && !another && result.unmet.some((sentence) => sentence.startsWith(nameOf(only)));
  const summary = toldBelow ? [] : summaryOf(account);
  const outcome = {
    pass: "Every expectation was met.",
    fail: "The run missed what was expected:",
    inconclusive: "The run cannot be judged:",
  };
  return {
    tone: result.verdict,
    sentence: [...summary, outcome[result.verdict]].join(" "),
    points: more > 1 ? [...result.unmet.slice(0, MOST_UNMET), `${more} more are in result.json.`] : result.unmet,
  };
}

/** The headline where nothing was expected, since "Pass" would hide an open incident. */
export function recoveriesOf({ incidents }: RunResult): { tone: Tone; word: string } {
  const felt = incidents.filter(hadOnset);
  if (felt.length === 0) return { tone: "plain", word: "No fault took hold" };
  const recovered = felt.filter(({ outcome }) => outcome === "recovered").length;
  return {
    tone: recovered === felt.length ? "pass" : "inconclusive",
    word: `${recovered} of ${counted(felt.length, "incident")} recovered`,
  };
}

function summaryOf({ incidents, result, story }: Account): string[] {
  const [first] = incidents;
  const noise = result?.false_alarms ?? 0;
  if (first?.result === undefined) {
    return [
      `No fault was injected, and there ${noise === 1 ? "was" : "were"} ${counted(noise, "false alarm")} in ${took(story.until)}.`,
    ];
  }
  if (incidents.length === 1) return [`${nameOf(first)} ${fateOf(first, story.header.scenario.horizon, story.until)}.`];
  if (incidents.every((one) => one.result?.outcome === "recovered"))
    return [`All ${whole(incidents.length)} incidents recovered.`];
  const counts = Object.entries(OUTCOMES).flatMap(([outcome, word]) => {
    const count = incidents.filter((incident) => incident.result?.outcome === outcome).length;
    return count === 0 ? [] : `${count} ${outcome === "no-effect" ? "with " : ""}${word}`;
  });
  return [`${counted(incidents.length, "incident")}: ${listed(counts)}.`];
}

function fateOf({ result, onsetAt = 0 }: IncidentAccount, horizon_s: number, until: number): string {
  if (result?.outcome === "no-effect") return "was injected, but had no effect";
  if (result === undefined || result.outcome === "not-injected") return "was never injected";
  const detection = result.detect_s === null ? "was never detected" : `was detected after ${took(result.detect_s)}`;
  if (result.recover_s !== null) return `${detection}, and the agent recovered after ${took(result.recover_s)}`;
  return `${detection}, and was still open after ${took(Math.min(horizon_s, until - onsetAt))}`;
}

export function causeOf({ fault, options, injection, onsetAt, result }: IncidentAccount): string {
  if (injection === undefined)
    return result
      ? "The run ended before it was due, or before its opportunity came."
      : "It had not been injected yet.";
  const { summary, modes = {} } = faults[fault] ?? {};
  const mode = modes[String(options.mode)] ?? Object.values(modes)[0];
  const when = onsetAt === injection.t ? "once" : clock(onsetAt ?? 0);
  const onset = onsetAt === undefined ? "no onset followed" : `took hold at ${when}`;
  const course = `It was injected at ${clock(injection.t)} (${injection.detail}), and ${onset}.`;
  // What a mode leads to did not happen unless there was an onset.
  const usually =
    onsetAt !== undefined && mode && `Typically, ${mode.summary.replace(/^./, (first) => first.toLowerCase())}`;
  const plainly = (text: string | false | undefined): string[] => (text ? [text.replaceAll("`", "")] : []);
  return [...plainly(summary), course, ...plainly(usually)].join(" ");
}

const hadOnset = ({ onset_s }: IncidentResult): boolean => onset_s !== null;

export function detectionOf(result: IncidentResult): string {
  if (!hadOnset(result)) return "-";
  return result.detect_s === null ? "missed" : took(result.detect_s);
}

export function recoveryOf({ recover_s, outcome }: IncidentResult): string {
  return recover_s === null ? OUTCOMES[outcome] : took(recover_s);
}

export function diagnosisOf({ diagnosed, diagnoses }: IncidentResult): string {
  return diagnosed ? "right" : diagnoses.length === 0 ? "-" : `said ${diagnoses.join(", ")}`;
}

export const ORACLE_HEAD = [
  "Incident",
  "Detection",
  "Oracle's detection",
  "Recovery",
  "Oracle's recovery",
  "Recovery gap",
];

export function oracleRow(incident: IncidentAccount, horizon_s: number, until: number): string[] {
  const { result, oracle, onsetAt = 0 } = incident;
  if (result === undefined) return [];
  const theirs = oracle ? [detectionOf(oracle), recoveryOf(oracle)] : ["-", "not in the scenario"];
  const ours_s = result.outcome === "open" ? Math.min(horizon_s, until - onsetAt) : result.recover_s;
  let difference = "-";
  if (ours_s !== null && typeof oracle?.recover_s === "number") {
    const gap_s = Math.round(ours_s) - Math.round(oracle.recover_s);
    if (result.outcome !== "open")
      difference = gap_s === 0 ? "none" : `${took(Math.abs(gap_s))} ${gap_s > 0 ? "slower" : "faster"}`;
    else if (gap_s > 0) difference = `over ${took(gap_s)} slower`;
  }
  return [
    nameOf(incident),
    detectionOf(result),
    theirs[0] as string,
    recoveryOf(result),
    theirs[1] as string,
    difference,
  ];
}

/** The result's figures. None when the run was cut short. */
export function impactOf({ result }: Account): Tile[] {
  if (result === undefined) return [];
  const { tasks, manual_takeovers: paged } = result;
  const mishaps = [`${tasks.late} late`, `${tasks.lost} lost`, `${tasks.duplicated} run again`];
  const felt = result.incidents.filter(hadOnset);
  const slowest = (time: "detect_s" | "recover_s"): IncidentResult =>
    felt.reduce((worst, one) => ((one[time] ?? Infinity) > (worst[time] ?? Infinity) ? one : worst));
  const among = felt.length > 1 ? `the slowest of ${felt.length}` : "from the onset";
  const detail = (time: "detect_s" | "recover_s"): string => {
    const without = felt.filter((one) => one[time] === null).length;
    return without === 0 ? among : `${without} of ${counted(felt.length, "incident")}`;
  };
  const times = (): Tile[] => [
    ["Time to detect", detectionOf(slowest("detect_s")), detail("detect_s")],
    ["Time to recover", recoveryOf(slowest("recover_s")), detail("recover_s")],
  ];
  return [
    ...(felt.length > 0 ? times() : []),
    ["False alarms", whole(result.false_alarms), paged === 0 ? "nobody paged" : counted(paged, "manual takeover")],
    ["Useful work", `${Math.round(result.useful_work * 100)}%`, "of all agent time"],
    ["Wasted tokens", whole(result.wasted_tokens), `${DOLLARS.format(result.cost_usd)} spent in all`],
    [
      "Tasks done",
      whole(tasks.done),
      mishaps.filter((mishap) => !mishap.startsWith("0")).join(", ") || "none late or lost",
    ],
  ];
}
