import { faults } from "../../../faults/index.js";
import type { ScenarioFault } from "../../../protocol/inputs.js";
import type { Incident } from "../../../score/incident.js";
import { type Content, type Html, html } from "../../../page/html.js";
import { table, type Tone } from "../../../page/components.js";
import { formatClock, formatRoundedDuration } from "../../../text/format.js";
import { type HostView, curesOf, timelineOf } from "../host-view.js";
import type { Situation } from "../exercise.js";
import { button, chooser, field, select } from "./forms.js";
import { latestEntries, nothing, panel, type Screen, topBar, type Visitor } from "./layout.js";

export function hostPage(situation: Situation, hostView: HostView, visitor: Visitor): Screen {
  const { scenario, seed, tracker } = hostView;
  const rows = tracker.incidents.map((incident) => incidentRow(incident, situation.t, tracker.faults));
  const truth = panel(
    "truth",
    "The truth",
    html`<p><b>${scenario.name}</b>, seed ${seed}. ${scenario.description}</p>`,
    rows.length > 0 ? table(["Incident", "State", "Alerts", "Cure"], rows) : nothing("No fault is planned."),
  );
  const invitation = panel(
    "invitation",
    "Responder link",
    html`<pre>${visitor.responderLink}</pre>
      <a href="${visitor.responderLink}" target="_blank" rel="noreferrer">Open what the responders see</a>`,
  );
  const body = html`${topBar(situation, "Host", clockButtons(situation))}
    <p id="warning" class="hint"><b>For you alone.</b> This page shows the truth, so keep it off a shared screen.</p>
    <div id="desk" class="desk">
      <div class="stack">
        ${truth} ${panel("timeline", "Timeline", latestEntries("Timeline", timelineOf(hostView, situation.activity)))}
      </div>
      <div class="stack">${invitation} ${hintPanel(situation, scenario.hints ?? [])} ${injectPanel(situation)}</div>
    </div>`;
  return { title: "Host · game day", body };
}

function clockButtons({ phase, t }: Situation): Content {
  if (phase !== "running" && phase !== "paused") return false;
  const pace =
    phase === "running"
      ? button({ id: "pace", path: "/host/pause", label: "Pause" })
      : button({ id: "pace", path: "/host/resume", label: t === 0 ? "Start the clock" : "Resume", look: "primary" });
  const confirm = "Stop the fleet and its servers now, and show everyone the debrief?";
  return [pace, button({ id: "stop", path: "/host/stop", label: "Stop everything", look: "danger", confirm })];
}

function incidentRow(incident: Incident, t: number, entries: readonly ScenarioFault[]): Content[] {
  const [tone, state, when] = stateOf(incident, t, entries);
  const said = [...new Set(incident.alerts.map(({ diagnosis }) => diagnosis))];
  const [first] = incident.alerts;
  return [
    html`${incident.fault} on ${incident.agent} <small>${incident.injection?.detail}</small>`,
    html`<span class="badge ${tone}">${state}</span> <small>${when}</small>`,
    first ? html`${said.join(", ")} <small>from ${formatClock(first.t)}</small>` : "none",
    curesOf(entries[incident.entry] as ScenarioFault),
  ];
}

function stateOf(incident: Incident, t: number, entries: readonly ScenarioFault[]): [Tone, string, string] {
  const { injection, onsetAt, cure, closedAt } = incident;
  if (injection === undefined) {
    const entry = entries[incident.entry] as ScenarioFault;
    const { min, max } = entry.at ?? { min: 0, max: 0 };
    if (entry.after) return ["plain", "planned", `after the onset of ${entries[entry.after.entry]?.fault}`];
    if (t >= max) return ["plain", "due", "waits for its opportunity"];
    return [
      "plain",
      "planned",
      min === max ? `at ${formatClock(min)}` : `between ${formatClock(min)} and ${formatClock(max)}`,
    ];
  }
  if (onsetAt === undefined) {
    if (closedAt !== undefined) return ["plain", "no effect", "gone before an onset"];
    return ["inconclusive", "injected", `at ${formatClock(injection.t)}, no onset yet`];
  }
  if (closedAt !== undefined) return ["pass", "recovered", `in ${formatRoundedDuration(closedAt - onsetAt)}`];
  if (cure !== undefined) return ["inconclusive", "cause gone", "no useful work yet"];
  return ["fail", "open", `since ${formatClock(onsetAt)}, for ${formatRoundedDuration(Math.max(0, t - onsetAt))}`];
}

function hintPanel({ activity }: Situation, hints: string[]): Html {
  const item = (text: string, position: number): Html => {
    const given = activity.hints.find((hint) => hint.text === text);
    const give = { id: `hint-${position}`, path: "/host/hints", body: { text }, about: `Give hint ${position + 1}` };
    return html`<li>
      <span>${text}</span> ${given ? html`<span class="badge plain">given</span>` : button({ ...give, label: "Give" })}
    </li>`;
  };
  return panel(
    "give-hints",
    "Hints",
    html`<ul class="ready-hints">
        ${hints.map(item)}
      </ul>
      <form id="own-hint" class="row" data-path="/host/hints" data-keep>
        <div>${field("Your own hint", "text", "", true)}</div>
        <button>Give hint</button>
      </form>`,
  );
}

function injectPanel({ monitor }: Situation): Html {
  const choices = Object.values(faults).map(({ name, summary, options, modes }) => ({
    name,
    about: summary,
    fields: "mode" in options.shape && select("Mode", "args.mode", Object.keys(modes)),
  }));
  const agents = ["random", ...monitor.fleet.map(({ name }) => name), "all"];
  return panel(
    "inject",
    "Inject a fault",
    html`<form id="fault" data-path="/host/faults" data-keep>
      ${chooser("Fault", "fault", choices)} ${field("Lasts (optional)", "lasts", "such as 10m; else until it is cured")}
      <div class="row">
        <div>${select("Agent", "agents", agents)}</div>
        <button>Inject</button>
      </div>
    </form>`,
  );
}
