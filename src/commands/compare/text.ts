import type { Change } from "../../config/diff.js";
import { BASELINE, CANDIDATE, candidateChanges, type CompareResult } from "./result.js";
import {
  explainVerdict,
  FINDING_COLUMNS,
  findingRow,
  findingsOf,
  describeSides,
  notableFindings,
  describeEarlyStops,
  notesOn,
  reasonsHeading,
  reasonsToShow,
  seedsToInspect,
  type Finding,
} from "./gate/findings-text.js";
import {
  checkRow,
  checksToShow,
  commandsToInspect,
  describeFailures,
  failedChecksOf,
  HISTORY_COLUMNS,
  HISTORY_TITLE,
} from "./gate/history-text.js";
import { describeSeedsNeeded, describeUntested } from "./gate/next-steps-text.js";
import { METRICS } from "../../study/metrics.js";
import { formatChange, formatChangeValues } from "../../study/format.js";
import { describePooled, POOLED_COLUMNS, POOLED_TITLE, pooledRows } from "./pooled-effects-text.js";
import { namesOfSide, type StudyPlan } from "../../study/plan.js";
import { formatCount } from "../../text/format.js";
import { COLUMNS, colorByVerdict, paragraphs, wrap } from "../../terminal/paragraphs.js";
import { colors, sanitize, table } from "../../terminal/terminal.js";
import { studyHeading, colourChange, verdictLine, warningLines } from "../shared/study/text.js";

const CHANGES_SHOWN = 15;
const DEFENCE_SWITCH = /^fleet\.defences\.([^.]+)\.enabled$/;
const SEEDS_SHOWN = 2;
const REASONS_SHOWN = 4;
const SUBJECT_COLUMNS = 42;
/** With more figures than this, only those that moved or did not pass get a row. */
const MAX_FINDINGS_IN_FULL = 20;

export function compareHeading(plan: StudyPlan): string {
  const [baseline, candidate] = describeSides({
    baseline: namesOfSide(plan, BASELINE),
    candidate: namesOfSide(plan, CANDIDATE),
  });
  const all = candidateChanges(plan);
  const changes = [...switchLines(all), ...changeLines(all.filter(({ path }) => !DEFENCE_SWITCH.test(path)))];
  const lines = changes.slice(0, CHANGES_SHOWN).flatMap((change) => change.map((line) => `  ${sanitize(line)}`));
  if (changes.length > CHANGES_SHOWN) lines.push(`  and ${changes.length - CHANGES_SHOWN} more, all in result.json`);
  return paragraphs(
    [studyHeading(plan), sanitize(`baseline:  ${baseline}`), sanitize(`candidate: ${candidate}`)],
    [colors.bold("What differs"), ...(lines.length > 0 ? lines : ["  no setting"])],
  );
}

function switchLines(changes: readonly Change[]): string[][] {
  return [true, false].flatMap((on) => {
    const names = changes.flatMap(({ path, to }) => (to === on && DEFENCE_SWITCH.exec(path)?.[1]) || []);
    const lines = wrap(`fleet.defences: switched ${on ? "on" : "off"} ${names.join(", ")}`, COLUMNS - 4).split("\n");
    return names.length > 0 ? [lines.map((line, position) => (position > 0 ? `  ${line}` : line))] : [];
  });
}

/** Changed values first. Several keys that were added to one map, or removed from it, share a line. */
function changeLines(changes: readonly Change[]): string[][] {
  const groups = new Map<string, Change[]>();
  for (const change of changes) {
    const what = change.from === null ? "added" : change.to === null ? "removed" : undefined;
    const heading = what ? `${change.path.replace(/\.[^.]*$/, "")}: ${what}` : change.path;
    groups.set(heading, [...(groups.get(heading) ?? []), change]);
  }
  return [...groups]
    .sort(([, one], [, other]) => Number(one.length > 1) - Number(other.length > 1))
    .map(([heading, [first, ...others]]) => {
      const change = first as Change;
      if (others.length === 0) return describeChange(change);
      const line = `${heading} ${[change, ...others].map(({ path }) => path.split(".").at(-1)).join(", ")}`;
      return [line.length > COLUMNS - 2 ? `${line.slice(0, COLUMNS - 5)}...` : line];
    });
}

function describeChange(change: Change): string[] {
  if (change.from === null || change.to === null) {
    return [formatChange(change, Math.max(30, COLUMNS - change.path.length - 10))];
  }
  const [from, to] = formatChangeValues(change, COLUMNS - 9);
  const line = formatChange(change, COLUMNS);
  return line.length <= COLUMNS - 2 ? [line] : [`${change.path}:`, `  from ${from}`, `  to   ${to}`];
}

/** The verdict comes last, so that it is on screen when the command ends. */
export function describeCompare(result: CompareResult): string {
  const all = findingsOf(result);
  const shown = all.length <= MAX_FINDINGS_IN_FULL ? all : notableFindings(result);
  const left = all.length - shown.length;
  const seeds = seedsToInspect(result, SEEDS_SHOWN).flatMap(({ description, commands }) => [
    `  ${sanitize(description)}`,
    ...commands.map((command) => `    ${sanitize(command)}`),
  ]);
  return paragraphs(
    [
      ...(shown.length > 0 ? [findingsTable(shown), ...notesOn(shown).map((note) => colors.dim(wrap(note)))] : []),
      ...(left > 0 ? [colors.dim(`${formatCount(left, "figure")} passed with no measurable change.`)] : []),
      ...describeEarlyStops(result).map((note) => colors.dim(wrap(note))),
    ],
    reasonLines(result),
    seeds.length > 0 ? [colors.bold("Seeds where the two differ most"), ...seeds] : [],
    result.seeds > 0 ? [pooledTable(result), wrap(describePooled(result.pooled))] : [],
    ...historyParagraphs(result),
    untestedLines(result),
    [
      ...warningLines(result.warnings),
      verdictLine(result.verdict, `${explainVerdict(result)}.`),
      ...(result.summary.length > COLUMNS ? result.summary.split(/(?<=;) (?=worse: )/) : [result.summary]).map((line) =>
        wrap(line),
      ),
      ...nextSteps(result, all).map((line) => wrap(line)),
    ],
  );
}

const indent = (text: string, spaces: number): string =>
  wrap(text, COLUMNS - spaces).replace(/^/gm, " ".repeat(spaces));

function reasonLines(result: CompareResult): string[] {
  const lines = reasonsToShow(result, REASONS_SHOWN).flatMap(({ subject, reasons }) => [
    indent(subject, 2),
    ...reasons.map((reason) => indent(reason, 4)),
  ]);
  return lines.length > 0 ? [colors.bold(reasonsHeading(result)), ...lines] : [];
}

function untestedLines(result: CompareResult): string[] {
  const { sentences, command } = describeUntested(result);
  if (sentences.length === 0) return [];
  return [
    colors.bold("Untested"),
    ...sentences.map((sentence) => indent(sentence, 2)),
    ...(command ? [`    ${sanitize(command)}`] : []),
  ];
}

function historyParagraphs(result: CompareResult): string[][] {
  const { shown, notes } = checksToShow(result);
  const rows = shown.flatMap((check, position) => {
    const [scenario = "", subject, baseline = "", candidate = "", verdict = ""] = checkRow(check).map(sanitize);
    const row = [
      wrap(`${subject}`, SUBJECT_COLUMNS).replace(/^/gm, "  "),
      baseline,
      candidate,
      colorByVerdict(check.verdict, verdict),
    ];
    return shown[position - 1]?.scenario === check.scenario ? [row] : [[colors.bold(scenario), "", "", ""], row];
  });
  return [
    [
      ...(rows.length > 0 ? [table([HISTORY_TITLE, ...HISTORY_COLUMNS.slice(2)], rows)] : []),
      ...notes.map((note) => colors.dim(note)),
    ],
    [
      ...describeFailures(result).map((failure) => wrap(failure)),
      ...commandsToInspect(result).map((command) => `  ${sanitize(command)}`),
    ],
  ];
}

function nextSteps(result: CompareResult, findings: readonly Finding[]): string[] {
  const { verdict } = result;
  if (verdict === "pass") return [];
  if (failedChecksOf(result).length > 0) {
    return [
      "To see why, run the commands above. To accept a delay or false episodes, widen the --margin. To accept a miss or another diagnosis, change the scenario.",
    ];
  }
  if (verdict === "fail") return ["To see it happen, run the seeds above. To accept a cost, widen its --margin."];
  const unproven =
    "A difference past its margin is not yet a fail: a stricter test of all the figures together decides.";
  return [...(findings.some(liesPastMargin) ? [unproven] : []), ...describeSeedsNeeded(result)];
}

function liesPastMargin({ metric, difference, margin }: Finding): boolean {
  return (difference.value ?? 0) * METRICS[metric].worse > margin;
}

function pooledTable({ pooled }: CompareResult): string {
  const rows = pooledRows(pooled).map(({ name, cells: [label, ...cells] }) => {
    const change = colourChange(pooled[name].change, cells.pop() ?? "");
    return [`  ${label}`, ...cells, change];
  });
  return table([POOLED_TITLE, ...POOLED_COLUMNS], rows);
}

function findingsTable(findings: readonly Finding[]): string {
  const rows = findings.flatMap((finding, position) => {
    const [group = "", metric, ...cells] = findingRow(finding).map(sanitize);
    const verdict = colorByVerdict(finding.verdict, cells.pop() ?? "");
    const row = [`  ${metric}`, ...cells, verdict];
    const heading = row.map((_, column) => (column === 0 ? colors.bold(group) : ""));
    return findings[position - 1]?.group === finding.group ? [row] : [heading, row];
  });
  return table(["", ...FINDING_COLUMNS.slice(2)], rows);
}
