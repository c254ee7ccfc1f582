// The gate's metrics and their margins.
import { METRICS } from "../../dist/study/metrics.js";
import { formatAmount, withUnit } from "../../dist/study/format.js";
import { capitalised, code, table } from "./markdown.mjs";

const NEEDS = { incidents: "with a fault", trajectory: "with trajectory expectations" };

function describeMetric([name, { label, unit, margin, needs, boundedIn }]) {
  const amount = withUnit(formatAmount(margin.amount, unit), unit);
  const share = formatAmount(margin.of_baseline, "share");
  const scenarios = needs ? ` ${NEEDS[needs]}` : "";
  const where = {
    "every scenario": `In each scenario${scenarios}`,
    "healthy scenarios": "In each scenario without faults",
    "all scenarios together": `Over all scenarios${scenarios}, together`,
  };
  return [
    code(name),
    capitalised(label),
    margin.of_baseline > 0 ? `The larger of ${amount} and ${share} of the baseline` : amount,
    where[boundedIn],
  ];
}

export const gateSections = {
  margins: () =>
    table(
      ["Metric", "Measures", "Default margin", "Must be shown to hold"],
      Object.entries(METRICS).map(describeMetric),
    ),
};
