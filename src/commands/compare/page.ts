import { RESULT_FILE } from "../../storage/results-folder.js";
import type { CompareResult } from "./result.js";
import { type Effects, EFFECT_METRICS } from "./pooled-effects.js";
import {
  explainVerdict,
  type Finding,
  findingRow,
  findingsOf,
  describeSides,
  judgedBound,
  notableFindings,
  describeEarlyStops,
  notesOn,
  reasonsHeading,
  reasonsToShow,
  seedsToInspect,
} from "./gate/findings-text.js";
import { checkRow, checksToShow, commandsToInspect, describeFailures, HISTORY_TITLE } from "./gate/history-text.js";
import { describeSeedsNeeded, describeUntested } from "./gate/next-steps-text.js";
import { falseAlarmsBySource } from "../../study/measurement.js";
import { falseAlarmSection } from "../shared/report/false-alarm-section.js";
import { describeEpisode } from "../shared/history/wording.js";
import { METRIC_NAMES, METRICS } from "../../study/metrics.js";
import { formatChange, formatDifference } from "../../study/format.js";
import { describePooled, POOLED_TITLE, pooledRows } from "./pooled-effects-text.js";
import { legend } from "../../page/chart.js";
import { type Content, type Html, html } from "../../page/html.js";
import {
  badge,
  bulletList,
  card,
  commandBlock,
  collapsible,
  omittedNote,
  note,
  reportPage,
  section,
  table,
} from "../../page/components.js";
import { capitalize, formatCount } from "../../text/format.js";
import { differenceChart, VERDICT_MARKS } from "./difference-chart.js";
import { estimateCell } from "../shared/report/estimate-cell.js";
import { confusionMatrix, confusionSection, recoveryCurves, describeStudySize } from "../shared/study/page.js";

const SHOWN = { changes: 200, unfolded: 10, reasons: 10, seeds: 5, episodes: 200 };
const VERDICT_ORDER = ["fail", "inconclusive", "pass"];

export function comparePage(result: CompareResult): string {
  const { scenarios, simulator } = result;
  const simulated = result.seeds > 0;
  // A result from an older release may lack `pooled`.
  const pooled = simulated && (result as Partial<CompareResult>).pooled;
  const [baseline, candidate] = describeSides(result);
  const [before, after] = [`Baseline: ${baseline}`, `Candidate: ${candidate}`];
  const findings = findingsOf(result);
  const notable = notableFindings(result).sort(
    (one, other) => VERDICT_ORDER.indexOf(one.verdict) - VERDICT_ORDER.indexOf(other.verdict),
  );
  const later = notable.slice(SHOWN.unfolded);
  const changes = result.changes.slice(0, SHOWN.changes).map((change) => formatChange(change, 160));
  const seeds = seedsToInspect(result, SHOWN.seeds).flatMap((seed) => [`# ${seed.description}`, ...seed.commands]);
  return reportPage({
    kind: "compare",
    title: titleOf(result),
    subtitle: `${before}. ${after}. ${describeStudySize(result)}`,
    simulator,
    verdict: {
      tone: result.verdict,
      sentence: `${capitalize(explainVerdict(result))}.`,
      points: [
        ...describeFailures(result),
        ...describeSeedsNeeded(result),
        result.summary,
        ...(pooled ? [describePooled(pooled)] : []),
        ...result.warnings.map((warning) => `Warning: ${warning}`),
      ],
    },
    body: [
      untestedSection(result),
      reasonSection(result),
      historySection(result),
      pooled && section(POOLED_TITLE, pooledCard(pooled)),
      simulated &&
        section(
          "What moved, or did not pass",
          card(
            notable.length > 0 ? findingsTable(notable.slice(0, SHOWN.unfolded)) : html`<p>Nothing.</p>`,
            later.length > 0 && collapsible(`${later.length} more`, findingsTable(later)),
            collapsible("Every figure", findingsTable(findings)),
            note(
              [
                "Under each difference is its two-sided 95% interval.",
                ...notesOn(findings),
                ...describeEarlyStops(result),
              ].join(" "),
            ),
          ),
        ),
      simulated && section("Differences and margins", differences(findings)),
      falseAlarmSection(
        [
          ["Baseline", falseAlarmsBySource(scenarios.map((one) => one.baseline))],
          ["Candidate", falseAlarmsBySource(scenarios.map((one) => one.candidate))],
        ],
        "Totals over all runs of all scenarios.",
      ),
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
      seeds.length > 0 && section("Seeds where the two differ most", card(commandBlock(seeds))),
      changes.length > 0 &&
        section(
          "What the candidate changes",
          card(
            collapsible(
              formatCount(result.changes.length, "change"),
              [commandBlock(changes), omittedNote(result.changes.length - changes.length, RESULT_FILE)],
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
  return `A change to ${baseline.watchdog} on ${baseline.fleet || "recorded history"}`;
}

function untestedSection(result: CompareResult): Content {
  const { sentences, command } = describeUntested(result);
  const paragraphs = sentences.map((sentence) => html`<p>${sentence}</p>`);
  return sentences.length > 0 && section("Untested", card(paragraphs, command && commandBlock([command])));
}

function reasonSection(result: CompareResult): Content {
  const entries = reasonsToShow(result, SHOWN.reasons).map(({ subject, reasons }) => [
    html`<h3>${subject}</h3>`,
    bulletList(reasons),
  ]);
  return entries.length > 0 && section(reasonsHeading(result), card(entries));
}

function historySection(result: CompareResult): Content {
  const { shown, notes } = checksToShow(result);
  if (notes.length === 0) return false;
  const rows = shown.map((check) => {
    const [scenario, subject, from, to, verdict = ""] = checkRow(check);
    return [`${scenario}: ${subject}`, from, to, badge(check.verdict, verdict)];
  });
  const episodes = (side: "added" | "removed"): Content => {
    const all = result.scenarios.flatMap(({ history }) => history?.[side] ?? []);
    const list = [
      bulletList(all.slice(0, SHOWN.episodes).map(describeEpisode)),
      omittedNote(all.length - SHOWN.episodes, RESULT_FILE),
    ];
    return all.length > 0 && collapsible(`${formatCount(all.length, "false episode")} ${side}`, list, side === "added");
  };
  const commands = commandsToInspect(result);
  return section(
    HISTORY_TITLE,
    card(
      rows.length > 0 && table(["Check", "Baseline", "Candidate", "Verdict"], rows),
      note(notes.join(" ")),
      episodes("added"),
      episodes("removed"),
      commands.length > 0 && commandBlock(["# Each side's episodes, with their reasons and steps", ...commands]),
    ),
  );
}

function pooledCard(pooled: Effects): Html {
  const rows = pooledRows(pooled).map(({ name, cells: [label = "", from, to] }) => {
    const { difference, change } = pooled[name];
    const shown = change !== "none" && badge(change === "better" ? "pass" : "fail", change);
    return [capitalize(label), from, to, estimateCell(difference, EFFECT_METRICS[name].unit, formatDifference), shown];
  });
  return card(
    table(["Figure", "Baseline", "Candidate", "Difference", "Change"], rows),
    note("These have no margins, and take no part in the verdict. A prevented incident counts as 0 s."),
  );
}

function findingsTable(findings: readonly Finding[]): Html {
  const rows = findings.map((finding) => {
    const [group, metric, from, to, , bound, margin, verdict = ""] = findingRow(finding);
    const difference = estimateCell(finding.difference, METRICS[finding.metric].unit, formatDifference);
    return [`${group}: ${metric}`, from, to, difference, bound, margin, badge(finding.verdict, verdict)];
  });
  return table(["Figure", "Baseline", "Candidate", "Difference", "At worst", "Margin", "Verdict"], rows);
}

function differences(findings: readonly Finding[]): Html {
  const charts = METRIC_NAMES.map((metric) => {
    const rows = findings
      .filter((finding) => finding.metric === metric)
      .map((finding) => {
        const { group, margin, verdict } = finding;
        const worstEnd = METRICS[metric].worse === 1 ? "high" : "low";
        const difference = { ...finding.difference, [worstEnd]: judgedBound(finding) };
        return { name: group, difference, margin, mark: VERDICT_MARKS[verdict], word: verdict };
      });
    return differenceChart(METRICS[metric], rows);
  });
  return card(
    legend([
      ...Object.entries(VERDICT_MARKS).map(([verdict, { colour, path }]): [Html, string, number] => [
        html`<path d="${path}" fill="${colour}" />`,
        verdict,
        12,
      ]),
      [html`<path d="M0 6h22" stroke="var(--muted)" stroke-width="2" />`, "up to the judged bound"],
      [
        html`<rect class="trouble" width="22" height="12" /><path d="M0 0v12" stroke="var(--fail)" stroke-width="2" />`,
        "past the margin",
      ],
    ]),
    html`<div class="charts pairs">${charts}</div>`,
    note(
      "Each is the candidate minus the baseline. On the worse side, a line ends at the one-sided 95% bound that was judged. " +
        "Rare events are bounded only over all scenarios, or on the healthy ones, and elsewhere judged by their estimate.",
    ),
  );
}
