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
  const { points, best } = result;
  const rows = points.map((point, position) => [
    sanitize(Object.values(point.values).join(", ")),
    formatEstimate(point.mttd_s, "seconds"),
    formatAmount(point.detected_share.value, "share"),
    formatAmount(point.mttr_s.value, "seconds"),
    formatEstimate(point.false_alarms_per_agent_day, "per agent-day"),
    colorByVerdict(point.budget, BUDGET_WORDS[point.budget]) + (position === best?.point ? colors.bold(", best") : ""),
  ]);
  const head = [result.parameters.length > 1 ? "values" : "value", "MTTD (95%)", "detected", "MTTR"];
  return paragraphs(
    [
      table([...head, "false alarms (95%)", "budget"], rows),
      colors.dim("Times are simulated. False alarms are per agent-day on healthy."),
    ],
    [...warningLines(result.warnings), ...conclusion(result)],
  );
}

function conclusion({ verdict, best, budget, seeds }: SweepResult): string[] {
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
    verdictLine(verdict, outcome),
    wrap(describePoint(best.confirmed)),
    sanitize(`Best: ${formatShellCommand(flags)}`),
  ];
}

function describePoint({ mttd_s, false_alarms_per_agent_day: falseAlarms }: SweepPoint): string {
  const [time, noise] = [formatEstimate(mttd_s, "seconds"), formatEstimate(falseAlarms, "per agent-day")];
  return `There it has an MTTD of ${time}, with ${noise} false alarms per agent-day.`;
}
