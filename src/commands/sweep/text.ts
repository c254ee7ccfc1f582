import type { Verdict } from "../../protocol/result.js";
import {
  describeFound,
  explainHistoryVerdict,
  HISTORY_UNITS_NOTE,
  restsOnHistory,
  UNCONFIRMED_NOTE,
} from "./wording.js";
import { formatAmount, formatEstimate } from "../../study/format.js";
import { asSettings, type Sweep, type SweepResult } from "./sweep.js";
import { BUDGET_WORDS, type SweepPoint } from "./points.js";
import { formatShellCommand } from "../../text/shell.js";
import { formatCount } from "../../text/format.js";
import { colorByVerdict, paragraphs, wrap } from "../../terminal/paragraphs.js";
import { colors, sanitize, table } from "../../terminal/terminal.js";
import { verdictLine, warningLines } from "../shared/study/text.js";
import { measureHeading } from "../measure/text.js";

export function sweepHeading({ plan, parameters }: Sweep): string {
  return [measureHeading(plan), ...parameters.map(({ path, values }) => wrap(`${path}: ${values.join(", ")}`))].join(
    "\n",
  );
}

export function describeSweep(result: SweepResult): string {
  return paragraphs(result.seeds > 0 ? simulatedTable(result) : [], historyTable(result), [
    ...warningLines(result.warnings),
    ...conclusion(result),
  ]);
}

const valuesHead = ({ parameters }: SweepResult): string => (parameters.length > 1 ? "values" : "value");

function budgetCell(verdict: Verdict, isBest: boolean): string {
  return colorByVerdict(verdict, BUDGET_WORDS[verdict]) + (isBest ? colors.bold(", best") : "");
}

function historyTable(result: SweepResult): string[] {
  const rows = result.points.flatMap(({ values, history }, position) => {
    if (history === undefined) return [];
    return [
      [
        sanitize(Object.values(values).join(", ")),
        describeFound(history),
        formatEstimate(history.mttd_s, "seconds"),
        `${history.false_episodes}`,
        formatEstimate(history.false_alarms_per_agent_day, "per agent-day"),
        budgetCell(history.budget, position === result.best?.point),
      ],
    ];
  });
  const head = [valuesHead(result), "found", "MTTD (95%)", "false episodes", "per agent-day (95%)", "budget"];
  return rows.length === 0 ? [] : [table(head, rows), colors.dim(wrap(HISTORY_UNITS_NOTE))];
}

function simulatedTable(result: SweepResult): string[] {
  const { points, best } = result;
  const rows = points.map((point, position) => [
    sanitize(Object.values(point.values).join(", ")),
    formatEstimate(point.mttd_s, "seconds"),
    formatAmount(point.detected_share.value, "share"),
    formatAmount(point.mttr_s.value, "seconds"),
    formatEstimate(point.false_alarms_per_agent_day, "per agent-day"),
    budgetCell(point.budget, position === best?.point),
  ]);
  const head = [valuesHead(result), "MTTD (95%)", "detected", "MTTR"];
  return [
    table([...head, "false alarms (95%)", "budget"], rows),
    colors.dim("Times are simulated. False alarms are per agent-day on healthy."),
  ];
}

function conclusion(result: SweepResult): string[] {
  const { verdict, best, budget, seeds } = result;
  const allowed = `the budget of ${formatCount(budget, "false alarm")} per agent-day`;
  if (best === null)
    return [verdictLine(verdict, `no point is within ${allowed}. Widen the range, or raise --budget.`)];
  const outcome = {
    pass: `the best point stays within ${allowed} on fresh seeds.`,
    fail: `the best point is over ${allowed} on fresh seeds.`,
    inconclusive: `${formatCount(seeds, "fresh seed")} cannot show that the best point is within ${allowed}.`,
  }[verdict];
  const flags = asSettings(best.confirmed.values).flatMap((setting) => ["--set", setting]);
  return [
    verdictLine(verdict, restsOnHistory(result) ? explainHistoryVerdict(result, "the best point") : outcome),
    wrap(describePoint(best.confirmed)),
    ...(result.recorded ? [wrap(UNCONFIRMED_NOTE)] : []),
    sanitize(`Best: ${formatShellCommand(flags)}`),
  ];
}

function describePoint({ mttd_s, false_alarms_per_agent_day: falseAlarms }: SweepPoint): string {
  const [time, noise] = [formatEstimate(mttd_s, "seconds"), formatEstimate(falseAlarms, "per agent-day")];
  return `There it has an MTTD of ${time}, with ${noise} false alarms per agent-day.`;
}
