import * as Plot from "@observablehq/plot";
import { RESULT_FILE } from "../../run/folder.js";
import type { CompareResult } from "../../study/comparison.js";
import {
  explainVerdict,
  type Finding,
  findingRow,
  findingsOf,
  nameSides,
  notableFindings,
  notesOn,
  seedsToLookAt,
} from "../../study/gate/findings.js";
import { METRIC_NAMES, type MetricName, METRICS } from "../../study/gate/metrics.js";
import { counted, formatChange, formatDifference, withUnit } from "../../study/output/format.js";
import { chart, legend, NARROW_PX, timeTicks } from "../chart.js";
import { type Html, html } from "../page.js";
import { badge, card, commands, folded, leftOut, note, reportPage, section, table } from "../parts.js";
import { capital, shortened } from "../words.js";
import { confusionMatrix, confusionSection, estimate, recoveryCurves, sizeOf } from "./measurements.js";

const SHOWN = { changes: 200, unfolded: 10, seeds: 5 };
const URGENCY = ["fail", "inconclusive", "pass"];
const ROW_PX = 22;
const VERDICTS = {
  pass: { symbol: "circle", colour: "var(--pass)", path: "M1.5 6a4.5 4.5 0 1 0 9 0a4.5 4.5 0 1 0-9 0" },
  inconclusive: { symbol: "diamond2", colour: "var(--warn)", path: "M6 0l6 6-6 6-6-6z" },
  fail: { symbol: "square", colour: "var(--fail)", path: "M1.5 1.5h9v9h-9z" },
} as const;

export function comparePage(result: CompareResult): string {
  const { scenarios, simulator } = result;
  const [baseline, candidate] = nameSides(result);
  const [before, after] = [`Baseline: ${baseline}`, `Candidate: ${candidate}`];
  const findings = findingsOf(result);
  const notable = notableFindings(result).sort(
    (one, other) => URGENCY.indexOf(one.verdict) - URGENCY.indexOf(other.verdict),
  );
  const later = notable.slice(SHOWN.unfolded);
  const changes = result.changes.slice(0, SHOWN.changes).map((change) => formatChange(change, 160));
  const seeds = seedsToLookAt(result, SHOWN.seeds).flatMap((seed) => [`# ${seed.description}`, ...seed.commands]);
  return reportPage({
    kind: "compare",
    title: titleOf(result),
    setting: `${before}. ${after}. ${sizeOf(result)}`,
    simulator,
    verdict: {
      tone: result.verdict,
      sentence: `${capital(explainVerdict(result))}.`,
      points: [result.summary, ...result.warnings.map((warning) => `Warning: ${warning}`)],
    },
    body: [
      section(
        "What moved, or did not pass",
        card(
          notable.length > 0 ? findingsTable(notable.slice(0, SHOWN.unfolded)) : html`<p>Nothing.</p>`,
          later.length > 0 && folded(`${later.length} more`, findingsTable(later)),
          folded("Every figure", findingsTable(findings)),
          note(["Under each difference is its 95% interval.", ...notesOn(findings)].join(" ")),
        ),
      ),
      section("Differences and margins", differences(findings)),
      recoveryCurves(
        [before, after],
        scenarios.map((one) => ({ scenario: one.scenario, sides: [one.baseline, one.candidate] })),
      ),
      confusionSection([
        confusionMatrix(
          before,
          scenarios.map((one) => one.baseline),
        ),
        confusionMatrix(
          after,
          scenarios.map((one) => one.candidate),
        ),
      ]),
      seeds.length > 0 && section("Seeds where the two differ most", card(commands(seeds))),
      changes.length > 0 &&
        section(
          "What the candidate changes",
          card(
            folded(
              counted(result.changes.length, "change"),
              [commands(changes), leftOut(result.changes.length - changes.length, RESULT_FILE)],
              changes.length <= SHOWN.unfolded,
            ),
          ),
        ),
    ],
  });
}

function titleOf({ baseline, candidate }: CompareResult): string {
  if (candidate.watchdog !== baseline.watchdog) return `${candidate.watchdog} against ${baseline.watchdog}`;
  if (candidate.fleet !== baseline.fleet) return `${candidate.fleet} against ${baseline.fleet}`;
  return `A change to ${baseline.watchdog} on ${baseline.fleet}`;
}

function findingsTable(findings: readonly Finding[]): Html {
  const rows = findings.map((finding) => {
    const [place, metric, from, to, , margin, verdict = ""] = findingRow(finding);
    const difference = estimate(finding.difference, METRICS[finding.metric].unit, formatDifference);
    return [`${place}: ${metric}`, from, to, difference, margin, badge(finding.verdict, verdict)];
  });
  return table(["Figure", "Baseline", "Candidate", "Difference", "Margin", "Verdict"], rows);
}

function differences(findings: readonly Finding[]): Html {
  const charts = METRIC_NAMES.map((metric) => {
    const rows = findings.filter((finding) => finding.metric === metric && finding.difference.value !== null);
    return rows.length > 0 && differenceChart(metric, rows);
  });
  return card(
    legend([
      ...Object.entries(VERDICTS).map(([verdict, { colour, path }]): [Html, string, number] => [
        html`<path d="${path}" fill="${colour}" />`,
        verdict,
        12,
      ]),
      [html`<path d="M0 6h22" stroke="var(--muted)" stroke-width="2" />`, "95% interval"],
      [
        html`<rect class="trouble" width="22" height="12" /><path d="M0 0v12" stroke="var(--fail)" stroke-width="2" />`,
        "past the margin",
      ],
    ]),
    html`<div class="charts pairs">${charts}</div>`,
    note(
      "Each is the candidate minus the baseline. Most margins are judged by a one-sided 95% bound, which lies inside the interval. " +
        "Rare events are bounded only over all scenarios, or on the healthy ones, and elsewhere judged by their estimate.",
    ),
  );
}

function differenceChart(metric: MetricName, findings: readonly Finding[]): Html {
  const { label, unit, worse } = METRICS[metric];
  const reach = findings.flatMap(({ difference: { value, low, high }, margin }) => [
    value ?? 0,
    low ?? 0,
    high ?? 0,
    worse * margin,
  ]);
  const [least, most] = [Math.min(0, ...reach), Math.max(0, ...reach)];
  const padding = (most - least || 1) * 0.08;
  const [left, right] = [least - padding, most + padding];
  // An interval with no bound runs to the edge.
  const rows = findings.map(({ difference: { value, low, high }, margin, verdict }, row) => {
    return { row, value, low: low ?? left, high: high ?? right, margin: worse * margin, ...VERDICTS[verdict] };
  });
  return chart({
    title: html`${capital(withUnit(label, unit))}
      <span class="note">${worse === 1 ? "Left" : "Right"} is better</span>`,
    summary: findings
      .map(({ place, difference, verdict }) => `${place}: ${formatDifference(difference.value, unit)}, ${verdict}`)
      .join("; "),
    wide_px: 470,
    draw: (width) => ({
      height: rows.length * ROW_PX + 32,
      marginTop: 6,
      marginBottom: 26,
      marginLeft: width > NARROW_PX ? 170 : 132,
      marginRight: 14,
      x: { domain: [left, right], ...ticksOf(left, right, width > NARROW_PX ? 4 : 3, metric), label: null },
      y: {
        type: "band",
        padding: 0,
        tickSize: 0,
        label: null,
        tickFormat: (row: number) => shortened(findings[row]?.place ?? "", width > NARROW_PX ? 25 : 20),
      },
      color: { type: "identity" },
      symbol: { type: "identity" },
      marks: [
        Plot.barX(rows, {
          y: "row",
          x1: "margin",
          x2: () => (worse === 1 ? right : left),
          fill: "var(--fail)",
          fillOpacity: 0.14,
        }),
        Plot.tickX(rows, { y: "row", x: "margin", stroke: "var(--fail)", strokeWidth: 1.5 }),
        Plot.ruleX([0], { stroke: "var(--muted)" }),
        Plot.ruleY(rows, { y: "row", x1: "low", x2: "high", stroke: "colour", strokeWidth: 2 }),
        Plot.dot(rows, { y: "row", x: "value", fill: "colour", symbol: "symbol", r: 4.5 }),
      ],
    }),
  });
}

function ticksOf(left: number, right: number, most: number, metric: MetricName): Plot.ScaleOptions {
  const { unit } = METRICS[metric];
  const ticks = unit === "seconds" && right - left > 60 ? timeTicks(left, right, most) : most;
  return { ticks, tickFormat: (value: number) => formatDifference(value, unit) };
}
