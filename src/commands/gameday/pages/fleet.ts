import { type Html, html } from "../../../page/html.js";
import type { ResponderView } from "../exercise.js";
import type { AgentState, MonitoredAgent } from "../../../telemetry/dashboard-state.js";
import { summariseAgent } from "../agent-summary.js";
import { TREND_SERIES, renderTrendChart } from "./trend-chart.js";
import { renderDiagnoses, renderResponderLayout } from "./responder.js";
import { type Screen, renderTopBar, type Viewer } from "./layout.js";

/** How long a warning stays on its card. */
const WARNING_SHOWN_S = 120;

export const RESPOND_LINK = html`<a class="to-forms" href="#respond">Go to Respond</a>`;

export function renderFleetPage(view: ResponderView, viewer: Viewer): Screen {
  const cards = view.monitor.agents.map((agent) => renderAgentCard(view, agent, viewer));
  const main = html`<div id="cards" class="cards">${cards}</div>`;
  const body = html`${renderTopBar(view, "The fleet", RESPOND_LINK)} ${renderResponderLayout(view, viewer, main)}`;
  return { title: "The fleet · game day", body };
}

function renderAgentCard(view: ResponderView, { now, history }: MonitoredAgent, viewer: Viewer): Html {
  const { name, role } = now;
  const { t } = view;
  const lastWarning = history.log.findLast(({ level }) => level !== "info");
  const recent = lastWarning !== undefined && t - lastWarning.t < WARNING_SHOWN_S ? lastWarning : undefined;
  return html`<article id="agent-${name}" class="card agent" aria-label="${name}">
    <h2>
      ${name} ${role !== name && html`<span class="note">${role}</span>`}
      <a href="${viewer.link(`/agents/${name}`)}" aria-label="Steps and log of ${name}">Steps and log</a>
    </h2>
    ${renderAgentSummary(now, t)}
    <div class="trends">
      ${[TREND_SERIES.context, TREND_SERIES.tokens, TREND_SERIES.calls].map((series) => renderTrendChart(series, history, t, false))}
    </div>
    <p class="last-log">${recent ? html`<b>${recent.level}</b> ${recent.message}` : "No recent warning in the log"}</p>
    ${renderDiagnoses(view, name)}
  </article>`;
}

export function renderAgentSummary(agent: AgentState, t: number): Html {
  const rows = summariseAgent(agent, t).map(
    ({ label, text, flagged }) =>
      html`<dt>${label}</dt>
        <dd class="${flagged && "flagged"}">${flagged && "▲ "}${text}</dd>`,
  );
  return html`<dl class="readings">${rows}</dl>`;
}
