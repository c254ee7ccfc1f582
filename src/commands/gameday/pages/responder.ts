// What a responder has beside the fleet: the briefing, the forms, the activity and the commands.
import { faults } from "../../../faults/index.js";
import { type Action, ACTIONS, actions } from "../../../protocol/control.js";
import { type Content, type Html, html } from "../../../page/html.js";
import { formatClock } from "../../../text/format.js";
import type { Declaration } from "../activity.js";
import type { Situation } from "../exercise.js";
import { DIAGNOSES } from "../http/requests.js";
import { button, chooser, field } from "./forms.js";
import { latestEntries, panel, type Visitor } from "./layout.js";

/** What an argument that is left empty means. */
const DEFAULTS: Partial<Record<Action, string>> = {
  context_reset: "true",
  mcp_restart: "all",
  workspace_sync: "rebase",
  grant_permission: "the last refused",
  reassign: "any agent that may",
  set_ack_wait: "30m",
  set_strategy: "Recreate",
};

/** `agent` is the one whose page this is. */
export function responderLayout(situation: Situation, visitor: Visitor, main: Content, agent?: string): Html {
  const { briefing, activity, monitor } = situation;
  const entries = activity.entries.filter((entry) => agent === undefined || (entry.agent ?? agent) === agent);
  const tools = visitor.tools(agent ?? monitor.fleet[0]?.name ?? "");
  return html`<div id="desk" class="desk">
    <div class="stack">
      ${
        briefing &&
        agent === undefined &&
        html`<details id="briefing" class="card briefing" open>
          <summary>Briefing</summary>
          <p>${briefing}</p>
        </details>`
      }
      <div id="hints" aria-live="polite">
        ${activity.hints.map(({ t, text }) => html`<p class="hint"><b>Hint at ${formatClock(t)}</b> ${text}</p>`)}
      </div>
      ${main}
      <details id="tools" class="card">
        <summary>Commands for your own tools</summary>
        ${tools.map(
          ({ label, command }) =>
            html`<h3>${label}</h3>
              <pre>${command}</pre>`,
        )}
      </details>
    </div>
    <div class="stack">
      ${respondPanel(situation, agent)} ${panel("activity", "Activity", latestEntries("Activity", entries))}
    </div>
  </div>`;
}

function respondPanel({ monitor }: Situation, chosen: string | undefined): Html {
  const diagnoses = DIAGNOSES.map((name) => ({
    name,
    about: faults[name]?.summary ?? "Something is wrong, and you cannot say what yet. It is neither right nor wrong.",
    fields: field("Why (optional)", "reason"),
  }));
  const remedies = ACTIONS.map((name) => ({
    name,
    about: actions[name].effect,
    fields: Object.keys(actions[name].args).map((arg) => field(`${arg} (optional)`, `args.${arg}`, DEFAULTS[name])),
  }));
  const box = ({ name }: { name: string }): Html =>
    html`<label
      ><input type="checkbox" name="agents" value="${name}" ${name === chosen && "checked"} /> ${name}</label
    >`;
  return html`<section id="respond" class="card panel" tabindex="-1" data-keep>
    <h2>Respond</h2>
    <label class="field"><span>Your name</span> <input id="name" maxlength="60" autocomplete="nickname" /></label>
    <fieldset class="boxes">
      <legend>Agents</legend>
      ${monitor.fleet.map(box)}
    </fieldset>
    <form class="row" data-path="/api/diagnoses" data-adds="name agents">
      <div>${chooser("Diagnosis", "diagnosis", diagnoses)}</div>
      <button>Declare</button>
    </form>
    <form class="row" data-path="/api/remedies" data-adds="name agents">
      <div>${chooser("Remedy", "action", remedies)}</div>
      <button class="primary">Apply</button>
    </form>
    <form class="row" data-path="/api/notes" data-adds="name">
      <div>${field("Note", "text", "What you saw", true)}</div>
      <button>Add note</button>
    </form>
  </section>`;
}

export function declarationsOn({ activity }: Situation, agent: string): Html {
  const item = ({ diagnosis, name, t }: Declaration): Html =>
    html`<li>
      <span
        ><b>${diagnosis}</b> <span class="note"><bdi>${name}</bdi>, ${formatClock(t)}</span></span
      >
      ${button({
        id: `withdraw-${agent}-${diagnosis}`,
        path: "/api/withdrawals",
        body: { agents: [agent], diagnosis },
        adds: "name",
        label: "Withdraw",
        about: `Withdraw ${diagnosis} for ${agent}`,
      })}
    </li>`;
  return html`<ul class="declared">
    ${activity.declarations.filter((each) => each.agent === agent).map(item)}
  </ul>`;
}
