import type { ScenarioFault } from "../../../protocol/inputs.js";
import type { Incident } from "../../../score/incident.js";
import { type Content, type Html, html } from "../../../page/html.js";
import { table, type Tone } from "../../../page/components.js";
import { formatClock, formatRoundedDuration } from "../../../text/format.js";
import { describeCures } from "../../shared/describe-cures.js";
import { type HostView, mergeTimeline } from "../host-view.js";
import type { ResponderView } from "../exercise.js";
import { catalogueWith } from "../own-faults.js";
import { button, selectWithDetails, textField, select } from "./forms.js";
import { renderLatestActivity, emptyState, panel, type Screen, renderTopBar, type Viewer } from "./layout.js";

export function renderHostPage(view: ResponderView, hostView: HostView, viewer: Viewer): Screen {
  const { scenario, seed, tracker } = hostView;
  const rows = tracker.incidents.map((incident) => renderIncidentRow(incident, view.t, tracker.faults));
  const truth = panel(
    "truth",
    "The truth",
    html`<p><b>${scenario.name}</b>, seed ${seed}. ${scenario.description}</p>`,
    rows.length > 0 ? table(["Incident", "State", "Alerts", "Cure"], rows) : emptyState("No fault is planned."),
  );
  const linkPanel = panel(
    "invitation",
    "Responder link",
    html`<pre>${viewer.responderLink}</pre>
      <a href="${viewer.responderLink}" target="_blank" rel="noreferrer">Open what the responders see</a>`,
  );
  const body = html`${renderTopBar(view, "Host", renderClockButtons(view))}
    <p id="warning" class="hint"><b>For you alone.</b> This page shows the truth, so keep it off a shared screen.</p>
    <div id="desk" class="desk">
      <div class="stack">
        ${truth}
        ${panel("timeline", "Timeline", renderLatestActivity("Timeline", mergeTimeline(hostView, view.activity)))}
      </div>
      <div class="stack">
        ${linkPanel} ${renderHintPanel(view, scenario.hints ?? [])} ${renderInjectPanel(view, hostView)}
      </div>
    </div>`;
  return { title: "Host · game day", body };
}

function renderClockButtons({ phase, t }: ResponderView): Content {
  if (phase !== "running" && phase !== "paused") return false;
  const pauseOrResume =
    phase === "running"
      ? button({ id: "pace", path: "/host/pause", label: "Pause" })
      : button({ id: "pace", path: "/host/resume", label: t === 0 ? "Start the clock" : "Resume", variant: "primary" });
  const confirm = "Stop the fleet and its servers now, and show everyone the debrief?";
  return [
    pauseOrResume,
    button({ id: "stop", path: "/host/stop", label: "Stop everything", variant: "danger", confirm }),
  ];
}

function renderIncidentRow(incident: Incident, t: number, entries: readonly ScenarioFault[]): Content[] {
  const [tone, state, when] = describeState(incident, t, entries);
  const diagnoses = [...new Set(incident.alerts.map(({ diagnosis }) => diagnosis))];
  const [first] = incident.alerts;
  return [
    html`${incident.fault} on ${incident.agent} <small>${incident.injection?.detail}</small>`,
    html`<span class="badge ${tone}">${state}</span> <small>${when}</small>`,
    first ? html`${diagnoses.join(", ")} <small>from ${formatClock(first.t)}</small>` : "none",
    describeCures(entries[incident.entry] as ScenarioFault),
  ];
}

function describeState(incident: Incident, t: number, entries: readonly ScenarioFault[]): [Tone, string, string] {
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

function renderHintPanel({ activity }: ResponderView, hints: string[]): Html {
  const item = (text: string, position: number): Html => {
    const given = activity.hints.find((hint) => hint.text === text);
    const giveButton = {
      id: `hint-${position}`,
      path: "/host/hints",
      body: { text },
      ariaLabel: `Give hint ${position + 1}`,
    };
    return html`<li>
      <span>${text}</span>
      ${given ? html`<span class="badge plain">given</span>` : button({ ...giveButton, label: "Give" })}
    </li>`;
  };
  return panel(
    "give-hints",
    "Hints",
    html`<ul class="ready-hints">
        ${hints.map(item)}
      </ul>
      <form id="own-hint" class="row" data-path="/host/hints" data-keep>
        <div>${textField("Your own hint", "text", "", true)}</div>
        <button>Give hint</button>
      </form>`,
  );
}

function renderInjectPanel({ monitor }: ResponderView, { ownFaults }: HostView): Html {
  const choices = catalogueWith(ownFaults).map(({ name, summary, options, modes }) => ({
    name,
    description: summary,
    fields: "mode" in options.shape && select("Mode", "args.mode", Object.keys(modes)),
  }));
  const agents = ["random", ...monitor.fleet.map(({ name }) => name), "all"];
  return panel(
    "inject",
    "Inject a fault",
    html`<form id="fault" data-path="/host/faults" data-keep>
      ${selectWithDetails("Fault", "fault", choices)}
      ${textField("Lasts (optional)", "lasts", "such as 10m; else until it is cured")}
      <div class="row">
        <div>${select("Agent", "agents", agents)}</div>
        <button>Inject</button>
      </div>
    </form>`,
  );
}
