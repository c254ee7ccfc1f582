// When each agent of a history was at work, which false alarms are counted against and labels are checked against.
import { InputError } from "../../protocol/errors.js";
import type { Label, RecordedScenario } from "../../protocol/recorded-scenario.js";
import type { HistoryAgent, HistoryEntry, HistoryItem } from "../../telemetry/sources/history-entry.js";
import { originalFileOf } from "../../telemetry/sources/saved-history.js";
import { formatInstant, quote } from "../../text/format.js";
import { suggest } from "../../text/names.js";
import { sum } from "../statistics/tally.js";
import { appliesTo, appliesToFile, overlaps, type Span, spanOf, timeOutside_s } from "./periods.js";

/** From the agent's first sign of life to its last. */
interface AgentActivity extends Span {
  file: string;
  agent: string;
  work: Span[];
}

/** Entries that follow each other this closely make one span of work. It only covers rounding errors. */
const JOIN_S = 0.001;

export class Activity {
  private readonly agents = new Map<HistoryAgent, AgentActivity>();

  constructor(private readonly scenario: RecordedScenario) {}

  add(items: readonly HistoryItem[]): void {
    for (const item of items) if (!("ended" in item)) this.addEntry(item);
  }

  private addEntry({ agent, at, worked_s }: HistoryEntry): void {
    const from = at - worked_s;
    const activity = this.agents.get(agent) ?? { file: agent.file, agent: agent.name, from, to: at, work: [] };
    this.agents.set(agent, activity);
    activity.to = at;
    const last = activity.work.at(-1);
    if (last !== undefined && from - last.to < JOIN_S) last.to = at;
    else activity.work.push({ from, to: at });
  }

  /** From the first entry of any agent to the last. */
  get span(): Span {
    return hullOf([...this.agents.values()]);
  }

  /** The names of the agents that the label is about. */
  agentsIn(label: Label): string[] {
    const present = this.select(label).filter((agent) => overlaps(agent, spanOf(label)));
    return [...new Set(present.map(({ agent }) => agent))];
  }

  /** For each file, its agents' time at work outside every incident and ignored period. */
  healthyTimeByFile_s(): Map<string, number> {
    const labels = [...this.scenario.incidents, ...this.scenario.ignore];
    const times = new Map<string, number>();
    for (const agent of this.agents.values()) {
      const labelled = labels.filter((label) => appliesTo(label, agent)).map(spanOf);
      times.set(agent.file, (times.get(agent.file) ?? 0) + sum(agent.work, (span) => timeOutside_s(span, labelled)));
    }
    return times;
  }

  /**
   * Throws if an incident is not in the history, since no watchdog could find it. Returns warnings about labels that
   * are only doubtful.
   */
  checkLabels(): string[] {
    const { name, history, incidents, ignore } = this.scenario;
    if (this.agents.size === 0) {
      throw new InputError(
        `The history of ${name} holds no step, so there is nothing to test; check ${history.join(", ")}`,
      );
    }
    const describe = (label: Label, problem: string | undefined): string[] =>
      problem === undefined ? [] : [`${label.local.place}: ${problem}`.replace(/\p{Cc}/gu, "?")];
    const problems = incidents.flatMap((label) => describe(label, this.whyAbsent(label)));
    if (problems.length > 0) throw new InputError(problems.join("\n"));
    const idle = incidents.filter(
      (label) => !this.select(label).some(({ work }) => work.some((span) => overlaps(span, spanOf(label)))),
    );
    return [
      ...idle.flatMap((label) => describe(label, "no agent was at work then; check the times and their time zone")),
      ...ignore.flatMap((label) => describe(label, this.whyAbsent(label))),
    ];
  }

  private select(label: Label): AgentActivity[] {
    return [...this.agents.values()].filter((agent) => appliesTo(label, agent));
  }

  private whyAbsent(label: Label): string | undefined {
    if (this.agentsIn(label).length > 0) return undefined;
    const where = label.file === undefined ? "the history" : quote(label.file);
    const inFiles = [...this.agents.values()].filter(({ file }) => appliesToFile(label, file));
    if (inFiles.length === 0 && label.local.paths?.length === 0) {
      const [{ file } = { file: "" }] = this.agents.values();
      return `no file of the history has ${where} in its name; give a part of a name such as ${originalFileOf(file) ?? file}`;
    }
    if (inFiles.length === 0) return `${where} holds no step that an earlier file does not; name another file`;
    const selected = this.select(label);
    const { agent = "" } = label;
    if (selected.length === 0) {
      return `${where} has no agent ${quote(agent)}; ${suggest(agent, [...new Set(inFiles.map((one) => one.agent))])}`;
    }
    const span = spanOf(label);
    const distance_s = ({ from, to }: Span): number => Math.max(from - span.to, span.from - to);
    const closest = selected.reduce((one, other) => (distance_s(other) < distance_s(one) ? other : one));
    const outside = `${formatSpan(span)} is outside ${agent ? `the steps of ${quote(agent)} in ` : ""}${where}`;
    return `${outside}. The closest steps are from ${formatSpan(closest)}; check the dates and their time zone`;
  }
}

function hullOf(spans: readonly Span[]): Span {
  return spans.reduce((hull, { from, to }) => ({ from: Math.min(hull.from, from), to: Math.max(hull.to, to) }));
}

function formatSpan({ from, to }: Span): string {
  return [from, to].map((at) => formatInstant(new Date(at * 1000).toISOString())).join(" to ");
}
