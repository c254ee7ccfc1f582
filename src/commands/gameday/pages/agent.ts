import { type Html, html } from "../../../page/html.js";
import { eventLog, type LogLine, type Tone } from "../../../page/components.js";
import { formatClock } from "../../../text/format.js";
import type { Situation } from "../exercise.js";
import type { MonitoredAgent } from "../../../telemetry/fleet-monitor.js";
import { detailsOf, stepKind, stepText } from "../agent-summary.js";
import { readings, TO_FORMS } from "./fleet.js";
import { SERIES, trend } from "./trend-chart.js";
import { declarationsOn, responderLayout } from "./responder.js";
import { nothing, panel, type Screen, scroller, topBar, type Visitor } from "./layout.js";

const LEVELS: Record<string, Tone> = { warn: "inconclusive", error: "fail" };

export function agentPage(situation: Situation, { now, history }: MonitoredAgent, visitor: Visitor): Screen {
  const { t } = situation;
  const details = detailsOf(now, t).map(
    ([label, text]) =>
      html`<dt>${label}</dt>
        <dd>${text}</dd>`,
  );
  const steps = history.step.map((step) => lineOf(step.t, stepKind(step), stepText(step)));
  const lines = history.log.map((line) => lineOf(line.t, line.level, line.message));
  const trends = Object.values(SERIES).map((series) => trend(series, history, t, true));
  const main = [
    panel(
      "now",
      "Now",
      html`<div class="now">
        ${readings(now, t)}
        <dl class="readings">${details}</dl>
      </div>`,
      declarationsOn(situation, now.name),
    ),
    panel("history", "History", html`<div class="trends large">${trends}</div>`),
    html`<div id="streams" class="pair">${stream("steps", "Steps", steps)} ${stream("log", "Log", lines)}</div>`,
  ];
  const back = html`<a href="${visitor.link("/")}">← The fleet</a> ${TO_FORMS}`;
  const body = html`${topBar(situation, now.name, back)} ${responderLayout(situation, visitor, main, now.name)}`;
  return { title: `${now.name} · game day`, body };
}

const lineOf = (t: number, label: string, text: string): LogLine => ({
  when: formatClock(t),
  label,
  text,
  tone: LEVELS[label],
});

function stream(id: string, title: string, lines: LogLine[]): Html {
  return panel(
    id,
    title,
    lines.length === 0 ? nothing("Nothing yet.") : scroller(`${title}, newest first`, eventLog(lines.reverse())),
  );
}
