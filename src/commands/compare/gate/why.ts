// Why a figure got worse: the changed parts of the watchdog that acted differently, and the phase that grew.
import { roundFigure } from "../../../score/statistics/estimate.js";
import { sum } from "../../../score/statistics/tally.js";
import { falseAlarmsBySource } from "../../../study/measurement.js";
import { METRICS, type Metric, type MetricName } from "../../../study/metrics.js";
import type { IncidentSummary, RunSummary } from "../../../study/run-summary.js";
import { type Pair, withPreventedIncidents } from "../paired-runs.js";
import { type ChangedPart, SIDES, type Sides } from "./changed-parts.js";
import { phaseThatGrewMost, recoveryPhases } from "./recovery-phases.js";
import type { MetricComparison, MetricComparisons } from "./verdicts.js";
import { describeFiring, describePhases } from "./why-text.js";
import type { FiredDifferently, Firing, Why } from "./why-types.js";

const MAX_PARTS_NAMED = 3;

type Suspect = Omit<FiredDifferently, keyof Sides<Firing>> & { diagnoses: Partial<Sides<string>> };

/** Adds `why` to each figure that is worse, or that did not pass and looks worse. */
export function withReasons(
  metrics: MetricComparisons,
  pairs: readonly Pair[],
  parts: readonly ChangedPart[],
): MetricComparisons {
  const entries = (Object.entries(metrics) as [MetricName, MetricComparison][]).map(([name, comparison]) => {
    const { difference, verdict, change } = comparison;
    const looksWorse = METRICS[name].worse * (difference.value ?? 0) > 0 && (verdict !== "pass" || change === "worse");
    const why = looksWorse ? explain(name, pairs.map(withPreventedIncidents), parts) : undefined;
    return [name, why?.reasons.length ? { ...comparison, why } : comparison];
  });
  return Object.fromEntries(entries) as MetricComparisons;
}

function explain(metric: MetricName, pairs: readonly Pair[], parts: readonly ChangedPart[]): Why {
  const runs = { baseline: pairs.flatMap((pair) => pair.baseline), candidate: pairs.flatMap((pair) => pair.candidate) };
  const { needs }: Metric = METRICS[metric];
  const byIncidents = metric !== "false_alarms_per_agent_day";
  const byFalseAlarms = needs !== "incidents";
  const fired = suspectsOf(parts)
    .map((suspect) => {
      const { section, name, change, params } = suspect;
      const [baseline, candidate] = SIDES.map((side) => firingOf(suspect, runs[side], side)) as [Firing, Firing];
      const weight =
        (byIncidents ? incidentsThatDiffer(suspect, runs, metric) : 0) +
        (byFalseAlarms ? Math.max(0, candidate.false_alarms - baseline.false_alarms) : 0);
      return { weight, found: { section, name, change, params, baseline, candidate } };
    })
    .filter(({ weight }) => weight > 0)
    .sort((one, other) => other.weight - one.weight)
    .slice(0, MAX_PARTS_NAMED)
    .map(({ found }) => found);
  const reasons = fired.map((one) => describeFiring(one, { byIncidents, byFalseAlarms }));
  if (metric !== "mttr_s") return { reasons, fired_differently: fired };
  const phases = recoveryPhases(runs);
  const grew = phaseThatGrewMost(phases);
  return {
    reasons: [describePhases(phases, grew), ...reasons],
    fired_differently: fired,
    phases,
    phase_that_grew: grew,
  };
}

/** Each changed runbook entry, and each source that changed or reads a param that did. */
function suspectsOf(parts: readonly ChangedPart[]): Suspect[] {
  const suspects = new Map<string, Suspect>();
  const suspect = (section: Suspect["section"], name: string): Suspect => {
    const key = `${section}.${name}`;
    if (!suspects.has(key)) suspects.set(key, { section, name, change: null, params: [], diagnoses: {} });
    return suspects.get(key) as Suspect;
  };
  for (const { section, name, change, sources } of parts) {
    if (section === "runbook") suspect(section, name).change = change;
    for (const side of SIDES) {
      for (const source of sources[side]) {
        const found = suspect(source.section, source.name);
        found.diagnoses[side] = source.diagnosis;
        if (section !== "params") found.change = change;
        else if (change === "changed" && !found.params.includes(name)) found.params.push(name);
      }
    }
  }
  return [...suspects.values()].filter(({ change, params }) => change !== null || params.length > 0);
}

function changedDiagnosis({ diagnoses: { baseline, candidate } }: Suspect): boolean {
  return baseline !== undefined && candidate !== undefined && baseline !== candidate;
}

/** When it first acted in the incident, or undefined if it had no part. A runbook entry's time is not kept, and is 0. */
function actedAfter_s({ section, name }: Suspect, incident: IncidentSummary | undefined): number | undefined {
  if (section === "runbook") return incident?.diagnoses.includes(name) ? 0 : undefined;
  const times = incident?.detect_s_by_source ?? {};
  return Object.hasOwn(times, name) ? times[name] : undefined;
}

function firingOf(suspect: Suspect, runs: readonly RunSummary[], side: "baseline" | "candidate"): Firing {
  const times = runs.flatMap((run) => run.incidents.flatMap((incident) => actedAfter_s(suspect, incident) ?? []));
  const isSource = suspect.section !== "runbook";
  return {
    incidents: times.length,
    detect_s: isSource ? roundFigure(sum(times, (time) => time) / times.length) : null,
    false_alarms: isSource ? (new Map(Object.entries(falseAlarmsBySource(runs))).get(suspect.name) ?? 0) : 0,
    ...(changedDiagnosis(suspect) && { diagnosis: suspect.diagnoses[side] }),
  };
}

/** Counts only in runs in which the figure got worse. */
function incidentsThatDiffer(suspect: Suspect, runs: Sides<readonly RunSummary[]>, metric: MetricName): number {
  const { figure, worse } = METRICS[metric];
  const differsWheneverItActs = suspect.section === "runbook" || changedDiagnosis(suspect);
  return sum([...runs.candidate.entries()], ([position, run]) => {
    const twin = runs.baseline[position] as RunSummary;
    if (worse * (figure(run).amount - figure(twin).amount) <= 0) return 0;
    return run.incidents.filter((incident, number) => {
      const [before, after] = [actedAfter_s(suspect, twin.incidents[number]), actedAfter_s(suspect, incident)];
      return before !== after || (differsWheneverItActs && after !== undefined);
    }).length;
  });
}
