import { type Html, html } from "../../../page/html.js";
import { formatClock, formatNumber } from "../../../text/format.js";
import type { AgentHistory } from "../../../telemetry/dashboard-state.js";

const [WIDTH, HEIGHT] = [200, 40];
/** The time axis spans at least this, so that the first few points do not stretch across the chart. */
const MIN_SPAN_S = 600;

type Point = [t: number, value: number];

interface TrendSeries {
  title: string;
  /** The y axis goes up to at least this, so that normal variation looks small. */
  minScale: number;
  points(history: AgentHistory): Point[];
}

export const TREND_SERIES = {
  context: {
    title: "Context %",
    minScale: 100,
    points: ({ status }) => status.map(({ t, context_stats }) => [t, context_stats.context_usage_percent]),
  },
  tokens: {
    title: "Tokens/min",
    minScale: 5000,
    points: ({ status }) => status.map(({ t, token_rate }) => [t, token_rate.tokens_per_minute]),
  },
  calls: {
    title: "Calls/min",
    minScale: 15,
    points: ({ status }) => status.map(({ t, token_rate }) => [t, token_rate.tool_calls_per_minute]),
  },
  behind: {
    title: "Commits behind",
    minScale: 10,
    points: ({ status }) => status.map(({ t, git }) => [t, git?.behind ?? 0]),
  },
  backlog: {
    title: "Messages in the inbox",
    minScale: 5,
    points: ({ inbox }) => inbox.map(({ t, num_pending, num_ack_pending }) => [t, num_pending + num_ack_pending]),
  },
  redelivered: {
    title: "Messages redelivered",
    minScale: 5,
    points: ({ inbox }) => inbox.map(({ t, num_redelivered }) => [t, num_redelivered]),
  },
} satisfies Record<string, TrendSeries>;

/** Plain SVG without the chart library, because it is rendered every second for every open page. */
export function renderTrendChart(
  { title, minScale, points: pointsOf }: TrendSeries,
  history: AgentHistory,
  t: number,
  showScale: boolean,
): Html {
  const points = pointsOf(history);
  const values = points.map(([, value]) => Math.round(value));
  const from = points[0]?.[0] ?? 0;
  const to = Math.max(t, from + MIN_SPAN_S);
  const scaleMax = Math.max(minScale, ...values);
  const x = (time: number): string => (((time - from) / (to - from)) * WIDTH).toFixed(1);
  const line = points
    .map(([time, value]) => `${x(time)},${(HEIGHT - (value / scaleMax) * HEIGHT).toFixed(1)}`)
    .join(" ");
  const latest = formatNumber(values.at(-1) ?? 0);
  const summary = `${title} since ${formatClock(from)}: at most ${formatNumber(Math.max(0, ...values))}, last ${latest}`;
  return html`<figure class="trend">
    <figcaption>${title}${showScale && html` <b>${latest}</b>`}</figcaption>
    <svg viewBox="0 0 ${WIDTH} ${HEIGHT}" preserveAspectRatio="none" role="img" aria-label="${summary}">
      <polygon points="0,${HEIGHT} ${line} ${x(points.at(-1)?.[0] ?? from)},${HEIGHT}" />
      <polyline points="${line}" />
    </svg>
    ${showScale && html`<p class="note"><span>${formatClock(from)}</span> <span>scale 0 to ${formatNumber(scaleMax)}</span> <span>${formatClock(to)}</span></p>`}
  </figure>`;
}
