import { type Html, html } from "../../../page/html.js";
import { eventLog, type LogLine, type Tone } from "../../../page/components.js";
import { formatClock } from "../../../text/format.js";
import type { ResponderView } from "../exercise.js";
import type { MonitoredAgent } from "../../../telemetry/dashboard-state.js";
import { describeAgentDetails, labelStep, describeStep } from "../agent-summary.js";
import { renderAgentSummary, RESPOND_LINK } from "./fleet.js";
import { TREND_SERIES, renderTrendChart } from "./trend-chart.js";
import { renderDiagnoses, renderResponderLayout } from "./responder.js";
import { emptyState, panel, type Screen, scrollRegion, renderTopBar, type Viewer } from "./layout.js";

const LEVEL_TONES: Record<string, Tone> = { warn: "inconclusive", error: "fail" };

export function renderAgentPage(view: ResponderView, { now, history }: MonitoredAgent, viewer: Viewer): Screen {
  const { t } = view;
  const details = describeAgentDetails(now, t).map(
    ([label, text]) =>
      html`<dt>${label}</dt>
        <dd>${text}</dd>`,
  );
  const steps = history.step.map((step) => toLogLine(step.t, labelStep(step), describeStep(step)));
  const lines = history.log.map((line) => toLogLine(line.t, line.level, line.message));
  const trends = Object.values(TREND_SERIES).map((series) => renderTrendChart(series, history, t, true));
  const main = [
    panel(
      "now",
      "Now",
      html`<div class="now">
        ${renderAgentSummary(now, t)}
        <dl class="readings">${details}</dl>
      </div>`,
      renderDiagnoses(view, now.name),
    ),
    panel("history", "History", html`<div class="trends large">${trends}</div>`),
    html`<div id="streams" class="pair">
      ${renderLogPanel("steps", "Steps", steps)} ${renderLogPanel("log", "Log", lines)}
    </div>`,
  ];
  const back = html`<a href="${viewer.link("/")}">← The fleet</a> ${RESPOND_LINK}`;
  const body = html`${renderTopBar(view, now.name, back)} ${renderResponderLayout(view, viewer, main, now.name)}`;
  return { title: `${now.name} · game day`, body };
}

const toLogLine = (t: number, label: string, text: string): LogLine => ({
  when: formatClock(t),
  label,
  text,
  tone: LEVEL_TONES[label],
});

function renderLogPanel(id: string, title: string, lines: LogLine[]): Html {
  return panel(
    id,
    title,
    lines.length === 0 ? emptyState("Nothing yet.") : scrollRegion(`${title}, newest first`, eventLog(lines.reverse())),
  );
}
