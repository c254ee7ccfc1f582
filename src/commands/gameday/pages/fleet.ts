import { type Html, html } from "../../../page/html.js";
import type { Situation } from "../exercise.js";
import type { AgentState, MonitoredAgent } from "../../../telemetry/fleet-monitor.js";
import { readingsOf } from "../agent-summary.js";
import { SERIES, trend } from "./trend-chart.js";
import { declarationsOn, responderLayout } from "./responder.js";
import { type Screen, topBar, type Visitor } from "./layout.js";

/** How long a warning stays on its card. */
const RECENT_S = 120;

export const TO_FORMS = html`<a class="to-forms" href="#respond">Go to Respond</a>`;

export function fleetPage(situation: Situation, visitor: Visitor): Screen {
  const cards = situation.monitor.agents.map((watched) => cardOf(situation, watched, visitor));
  const main = html`<div id="cards" class="cards">${cards}</div>`;
  const body = html`${topBar(situation, "The fleet", TO_FORMS)} ${responderLayout(situation, visitor, main)}`;
  return { title: "The fleet · game day", body };
}

function cardOf(situation: Situation, { now, history }: MonitoredAgent, visitor: Visitor): Html {
  const { name, role } = now;
  const { t } = situation;
  const trouble = history.log.findLast(({ level }) => level !== "info");
  const recent = trouble !== undefined && t - trouble.t < RECENT_S ? trouble : undefined;
  return html`<article id="agent-${name}" class="card agent" aria-label="${name}">
    <h2>
      ${name} ${role !== name && html`<span class="note">${role}</span>`}
      <a href="${visitor.link(`/agents/${name}`)}" aria-label="Steps and log of ${name}">Steps and log</a>
    </h2>
    ${readings(now, t)}
    <div class="trends">
      ${[SERIES.context, SERIES.tokens, SERIES.calls].map((series) => trend(series, history, t, false))}
    </div>
    <p class="last-log">${recent ? html`<b>${recent.level}</b> ${recent.message}` : "No recent warning in the log"}</p>
    ${declarationsOn(situation, name)}
  </article>`;
}

export function readings(agent: AgentState, t: number): Html {
  const rows = readingsOf(agent, t).map(
    ({ label, text, flagged }) =>
      html`<dt>${label}</dt>
        <dd class="${flagged && "flagged"}">${flagged && "▲ "}${text}</dd>`,
  );
  return html`<dl class="readings">${rows}</dl>`;
}
