// A lane for each agent. Positions are percentages, so the lanes fit any width while names and marks keep their size.
import type { SpanKind } from "../../../protocol/record.js";
import { legend, timeTicks } from "../../../page/chart.js";
import { type Content, type Html, html } from "../../../page/html.js";
import { note } from "../../../page/components.js";
import { formatClock, formatRoundedDuration } from "../../../text/format.js";
import type { Lane, LaneSpan, RecordedRun } from "./recorded-run.js";

/** These totals are divided among the lanes, which bounds the page's size however long the run was. */
const MAX_SHAPES = { spans: 20_000, marks: 6000 };
const MAX_SLICES = 1000;
const BAR_PX = 14;
const ROW_PX = 11;

/** Rows count from the bar, so that marks which are seconds apart do not cover each other. */
const MARKS = {
  onset: { row: -2, path: "M-5.5 -4.5h11L0 5z" },
  alert: { row: -1, path: "M0 -5l5 5-5 5-5-5z" },
  "false-alarm": { row: -1, path: "M0 -4.3l4.3 4.3-4.3 4.3-4.3-4.3z" },
  remedy: { row: 1, path: "M-1.6 -4.6h3.2v3h3v3.2h-3v3h-3.2v-3h-3v-3.2h3z" },
  recovery: { row: 2, path: "M-4.5 0a4.5 4.5 0 1 0 9 0a4.5 4.5 0 1 0-9 0" },
};
type MarkKind = keyof typeof MARKS;

interface Mark {
  kind: MarkKind;
  t: number;
  tooltip: string;
}

/** Patterned fills, so that no meaning depends on colour alone. A page must include them once. */
export const FILL_PATTERNS = html`<svg class="patterns" aria-hidden="true">
  <pattern id="hatch" width="5" height="5" patternUnits="userSpaceOnUse" patternTransform="rotate(45)">
    <rect width="5" height="5" fill="var(--wasted-soft)" />
    <rect width="2.5" height="5" fill="var(--wasted)" />
  </pattern>
  <pattern id="dots" width="6" height="6" patternUnits="userSpaceOnUse">
    <rect width="6" height="6" fill="var(--remedy)" />
    <circle cx="3" cy="3" r="1.1" fill="var(--card)" />
  </pattern>
  <pattern id="bars" width="5" height="5" patternUnits="userSpaceOnUse">
    <rect width="5" height="5" fill="var(--accent)" fill-opacity="0.45" />
    <rect width="2" height="5" fill="var(--accent)" />
  </pattern>
</svg>`;

export function renderLanes(run: RecordedRun): Content {
  const until = Math.max(1, run.until);
  const all = [...run.lanes.values()];
  const slices = Math.min(MAX_SLICES, Math.ceil(MAX_SHAPES.spans / all.length));
  const ticks = timeTicks(0, until, 8);
  const scale = {
    until,
    ticks,
    slices,
    markSlices: Math.min(MAX_SLICES, Math.ceil(MAX_SHAPES.marks / all.length / 3)),
  };
  const labels = ticks.map(
    (t, position) =>
      html`<text class="${position % 2 === 1 && "minor"}" x="${percent(t, until)}" y="14"
        >${t === 0 ? 0 : formatRoundedDuration(t)}</text
      >`,
  );
  const axis = html`<span></span><svg height="20" aria-hidden="true">${labels}</svg>`;
  const symbol = (kind: MarkKind): Html =>
    html`<path class="${kind}" transform="translate(6 6)" d="${MARKS[kind].path}" />`;
  return [
    legend([
      [html`<rect class="useful" width="22" height="12" />`, "useful"],
      [html`<rect class="wasted" width="22" height="12" />`, "wasted"],
      [html`<rect class="idle" y="5" width="22" height="2" />`, "idle"],
      [html`<rect class="trouble" width="22" height="12" />`, "incident"],
      ...(Object.keys(MARKS) as MarkKind[]).map((kind): [Html, string, number] => [
        symbol(kind),
        kind.replace("-", " "),
        12,
      ]),
    ]),
    html`<div class="lanes">${all.length > 12 && axis}${all.map((lane) => renderLane(lane, scale))}${axis}</div>`,
    all.some(({ spans }) => spans.length > slices) &&
      note(`A crowded lane shows what filled most of each ${formatRoundedDuration(until / slices)}.`),
    run.end?.status !== "complete" && note("A dotted outline is time that the record had not yet accounted for."),
  ];
}

const percent = (t: number, until: number): string => `${Number(((100 * t) / until).toFixed(3))}%`;

interface Scale {
  until: number;
  ticks: number[];
  slices: number;
  markSlices: number;
}

function renderLane(lane: Lane, { until, ticks, slices, markSlices }: Scale): Html {
  const at = (t: number): string => percent(t, until);
  const marks = thinMarks(collectMarks(lane), until / markSlices);
  const rows = marks.reduce((max, { kind }) => Math.max(max, Math.abs(MARKS[kind].row)), 0);
  const top = 3 + rows * ROW_PX;
  const height = 2 * top + BAR_PX;
  const box = (name: string, from: number, to: number, y: number, boxHeight: number): Html =>
    html`<rect class="${name}" x="${at(from)}" width="${at(to - from)}" y="${y}" height="${boxHeight}" />`;
  const bar = ({ kind, from, to }: LaneSpan): Html =>
    kind === "idle" ? box(kind, from, to, top + BAR_PX / 2 - 1, 2) : box(kind, from, to, top, BAR_PX);
  const mark = ({ kind, t, tooltip }: Mark): Html => {
    const { row, path } = MARKS[kind];
    const y = height / 2 + row * ROW_PX + Math.sign(row) * 2;
    return html`<svg x="${at(t)}" y="${y}" overflow="visible">
      <path class="${kind}" d="${path}"><title>${formatClock(t)} ${tooltip}</title></path>
    </svg>`;
  };
  const recorded = lane.spans.at(-1)?.to ?? 0;
  const drawing = [
    ticks.map((t) => html`<line x1="${at(t)}" x2="${at(t)}" y2="${height}" />`),
    lane.incidents.map(
      (incident) =>
        incident.onsetAt !== undefined && box("trouble", incident.onsetAt, incident.closedAt ?? until, 2, height - 4),
    ),
    mergeAdjacentSpans(lane.spans.length > slices ? downsampleSpans(lane.spans, until / slices) : lane.spans).map(bar),
    recorded < until - 1 && box("unrecorded", recorded, until, top, BAR_PX),
    marks.map(mark),
  ];
  const spent = (["useful", "wasted", "idle"] as const).map(
    (kind) => `${formatRoundedDuration(timeSpent_s(lane.spans, kind))} ${kind}`,
  );
  return html`<span>${lane.agent}</span
    ><svg height="${height}" role="img" aria-label="${lane.agent}: ${spent.join(", ")}">${drawing}</svg>`;
}

function timeSpent_s(spans: readonly LaneSpan[], kind: SpanKind): number {
  return spans.reduce((sum, span) => sum + (span.kind === kind ? span.to - span.from : 0), 0);
}

function collectMarks({ incidents, alerts, attempts }: Lane): Mark[] {
  const markAt = (kind: MarkKind, t: number | undefined, tooltip: string): Mark[] =>
    t === undefined ? [] : [{ kind, t, tooltip }];
  return [
    ...incidents.flatMap(({ fault, onsetAt }) => markAt("onset", onsetAt, `onset of ${fault}`)),
    ...alerts.flatMap(({ t, classification, diagnosis }) =>
      markAt(classification === "false" ? "false-alarm" : "alert", t, diagnosis),
    ),
    ...attempts.flatMap(({ t, action }) => markAt("remedy", t, action)),
    ...incidents.flatMap(({ fault, recoveryAt }) => markAt("recovery", recoveryAt, `recovery from ${fault}`)),
  ];
}

/** Keeps one mark of each kind in each time slice. */
function thinMarks(marks: readonly Mark[], slice_s: number): Mark[] {
  return [...new Map(marks.map((mark) => [`${mark.kind} ${Math.floor(mark.t / slice_s)}`, mark])).values()];
}

/** Adjacent bars of the same kind would show a seam between them. */
function mergeAdjacentSpans(spans: readonly LaneSpan[]): LaneSpan[] {
  const bars: LaneSpan[] = [];
  for (const span of spans) {
    const last = bars.at(-1);
    if (last?.kind === span.kind && last.to === span.from) last.to = span.to;
    else bars.push({ ...span });
  }
  return bars;
}

/** Gives each time slice the kind of span that filled most of it. */
function downsampleSpans(spans: readonly LaneSpan[], slice_s: number): LaneSpan[] {
  const filled: Map<SpanKind, number>[] = [];
  for (const { kind, from, to } of spans) {
    for (let slice = Math.floor(from / slice_s); slice * slice_s < to; slice++) {
      const kinds = (filled[slice] ??= new Map());
      kinds.set(kind, (kinds.get(kind) ?? 0) + Math.min(to, (slice + 1) * slice_s) - Math.max(from, slice * slice_s));
    }
  }
  const end = spans.at(-1)?.to ?? 0;
  return filled.flatMap((kinds, slice) => {
    const [kind] = [...kinds].reduce((longest, entry) => (entry[1] > longest[1] ? entry : longest));
    return { kind, from: slice * slice_s, to: Math.min(end, (slice + 1) * slice_s) };
  });
}
