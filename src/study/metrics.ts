import {
  brokenTrajectories,
  detectionTime,
  falseAlarmsPerAgentDay,
  manualTakeovers,
  perIncident,
  recoveryTime,
  usefulWork,
  wasInjected,
  wasMissed,
  wasUndiagnosed,
  type Figure,
} from "./run-tallies.js";

/** How much worse the candidate may be: the larger of `amount` and `of_baseline` times the baseline's figure. */
export interface Margin {
  amount: number;
  of_baseline: number;
}

export function marginFor({ amount, of_baseline }: Margin, baseline: number): number {
  return Math.max(amount, of_baseline * baseline);
}

export interface Metric {
  label: string;
  /** Shorter names that `--margin` also accepts. */
  aliases: string[];
  unit: "seconds" | "share" | "per agent-day" | "per run";
  figure: Figure;
  /** Selects the method for the confidence interval. */
  kind: "mean" | "share" | "rate";
  /** 1 if an increase is worse, and -1 if a decrease is. */
  worse: 1 | -1;
  margin: Margin;
  /** The metric is judged only in scenarios that have incidents, or trajectory expectations. */
  needs?: "incidents" | "trajectory";
  /** The metric's events are so rare that its p-values are adjusted separately from the other metrics'. */
  rare?: true;
  /** Where the margin must be shown to hold. For rare events, a single scenario has too few to show it. */
  boundedIn: "every scenario" | "healthy scenarios" | "all scenarios together";
}

const TIME = {
  unit: "seconds",
  kind: "mean",
  worse: 1,
  margin: { amount: 10, of_baseline: 0.1 },
  needs: "incidents",
  boundedIn: "every scenario",
} as const;

/** The metrics that the gate judges. */
export const METRICS = {
  mttd_s: { ...TIME, label: "detection time", aliases: ["mttd"], figure: perIncident(wasInjected, detectionTime) },
  mttr_s: { ...TIME, label: "recovery time", aliases: ["mttr"], figure: perIncident(wasInjected, recoveryTime) },
  new_misses: {
    label: "misses",
    aliases: ["misses"],
    unit: "share",
    figure: perIncident(wasInjected, wasMissed),
    kind: "share",
    worse: 1,
    margin: { amount: 0.02, of_baseline: 0 },
    needs: "incidents",
    rare: true,
    boundedIn: "all scenarios together",
  },
  wrong_diagnoses: {
    label: "wrong diagnoses",
    aliases: ["diagnoses"],
    unit: "share",
    figure: perIncident(wasInjected, wasUndiagnosed),
    kind: "share",
    worse: 1,
    margin: { amount: 0.02, of_baseline: 0 },
    needs: "incidents",
    rare: true,
    boundedIn: "all scenarios together",
  },
  broken_trajectories: {
    label: "broken trajectories",
    aliases: ["trajectories", "trajectory"],
    unit: "per run",
    figure: brokenTrajectories,
    kind: "rate",
    worse: 1,
    margin: { amount: 0.02, of_baseline: 0 },
    needs: "trajectory",
    rare: true,
    boundedIn: "all scenarios together",
  },
  false_alarms_per_agent_day: {
    label: "false alarms",
    aliases: ["false_alarms"],
    unit: "per agent-day",
    figure: falseAlarmsPerAgentDay,
    kind: "rate",
    worse: 1,
    margin: { amount: 0.5, of_baseline: 0 },
    boundedIn: "healthy scenarios",
  },
  manual_takeovers: {
    label: "manual takeovers",
    aliases: ["takeovers"],
    unit: "per run",
    figure: manualTakeovers,
    kind: "rate",
    worse: 1,
    margin: { amount: 0.05, of_baseline: 0 },
    boundedIn: "all scenarios together",
  },
  useful_work: {
    label: "useful work",
    aliases: [],
    unit: "share",
    figure: usefulWork,
    kind: "mean",
    worse: -1,
    margin: { amount: 0.005, of_baseline: 0 },
    boundedIn: "every scenario",
  },
} satisfies Record<string, Metric>;

export type MetricName = keyof typeof METRICS;
export type Margins = Record<MetricName, Margin>;
export const METRIC_NAMES = Object.keys(METRICS) as MetricName[];
