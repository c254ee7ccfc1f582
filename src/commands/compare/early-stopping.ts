// Which seeds a comparison runs when it is given no number. docs/gating.md gives the rule and its error rates.
import type { FinishedRuns } from "../../study/finished-runs.js";
import { METRICS, type Margins, type MetricName } from "../../study/metrics.js";
import { allScenariosOf, seedsOfArm, sideOf, type StudyPlan } from "../../study/plan.js";
import type { Round } from "../../study/run-study.js";
import { type ChangedPart, SIDES } from "./gate/changed-parts.js";
import { checkCoverage } from "./gate/untested.js";
import { judge, type MetricComparisons } from "./gate/verdicts.js";
import { type Pair, pairOf } from "./paired-runs.js";
import { BASELINE, CANDIDATE, changedWatchdogParts } from "./result.js";

/** Every check is one more chance to be wrong, so each must be far surer than the verdict at the end. */
const CHECK_LEVEL = 0.01;
/** A metric that is judged by its estimate is expected to fail at this many margins, so a stop must rule that out. */
const MARGINS_RULED_OUT = 2.5;

/**
 * The rounds of a comparison. Each check reads only the seeds of its round, whatever else is in `runs`. So workers,
 * interruptions and shards all lead to the same stops.
 */
export function* roundsOf(plan: StudyPlan, runs: FinishedRuns): Generator<Round> {
  /** By arm, for those that have stopped: after how many seeds. */
  const stops = new Map<number, number>();
  const upTo =
    (count: number): Round =>
    (arm) =>
      seedsOfArm(plan, arm).slice(0, stops.get(arm) ?? count);
  for (const count of plan.checks_at ?? []) {
    const parts = changedWatchdogParts(plan);
    const seedsOf = upTo(count);
    yield seedsOf;
    const pairs = allScenariosOf(plan).map((scenario) =>
      pairOf(runs, seedsOf(sideOf(scenario, BASELINE).arm), scenario, [BASELINE, CANDIDATE]),
    );
    const untested = plan.allow_untested ? [] : checkCoverage(parts, pairs).untested;
    // Rare harm is most likely where a changed part is at work, so those scenarios wait for the last check.
    const awaited = count === plan.checks_at?.at(-1) ? untested : parts;
    const stopping = mayStop(pairs.slice(0, plan.scenarios.length), plan.margins as Margins, awaited);
    for (const { sides } of plan.scenarios.filter((_, position) => stopping[position]))
      for (const { arm } of sides) stops.set(arm, stops.get(arm) ?? count);
    if (stopping.every(Boolean)) break;
  }
  yield upTo(Infinity);
}

/** For each scenario, whether its runs so far are enough. One in which an `awaited` part is at work goes on. */
export function mayStop(pairs: readonly Pair[], margins: Margins, awaited: readonly ChangedPart[] = []): boolean[] {
  const { overall, scenarios } = judge(pairs, margins, CHECK_LEVEL);
  if ([overall, ...scenarios].some(isClearFail)) return pairs.map(() => true);
  return pairs.map((pair, position) => {
    const metrics = scenarios[position] ?? {};
    const itsOverall = Object.fromEntries(Object.entries(overall).filter(([name]) => name in metrics));
    return isClearPass(metrics) && isClearPass(itsOverall) && !awaited.some((part) => isAtWorkIn(pair, part));
  });
}

/** The part is for this scenario's fault, or has had a part in its incidents. */
function isAtWorkIn(pair: Pair, part: ChangedPart): boolean {
  const { section, name, sources } = part;
  const diagnoses =
    section === "runbook" ? [name] : SIDES.flatMap((side) => sources[side].map(({ diagnosis }) => diagnosis));
  return (
    pair.baseline.some(({ incidents }) => incidents.some(({ fault }) => diagnoses.includes(fault))) ||
    checkCoverage([{ ...part, change: "changed" }], [pair]).untested.length === 0
  );
}

function isClearPass(metrics: MetricComparisons): boolean {
  return Object.values(metrics).every(
    ({ verdict, judged_by, worsening_bound, margin }) =>
      verdict === "pass" && (judged_by !== "estimate" || (worsening_bound ?? Infinity) <= MARGINS_RULED_OUT * margin),
  );
}

/** An estimate from few seeds may be over the margin by chance, so the whole interval must be. */
function isClearFail(metrics: MetricComparisons): boolean {
  return Object.entries(metrics).some(
    ([name, { verdict, difference, margin }]) =>
      verdict === "fail" &&
      [difference.low, difference.high].every(
        (end) => end !== null && end * METRICS[name as MetricName].worse > margin,
      ),
  );
}
