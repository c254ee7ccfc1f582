import { type Content, type Html, html, page } from "../../../page/html.js";
import { card, note, section, table } from "../../../page/components.js";
import { FALSE_ALARM_COUNT_NOTE } from "../../run/report/incident-text.js";
import { describeRecoveries } from "../../run/report/headline.js";
import { formatClock, formatCount, formatRoundedDuration } from "../../../text/format.js";
import { POSTMORTEM_FILE, REPORT_FILE } from "../../../storage/results-folder.js";
import type { Debrief } from "../debrief.js";
import { buildIncidentsTable, isCutShort, SCOREBOARD_NOTE, type TextTable, buildTotalsTable } from "../scoreboard.js";
import { button } from "./forms.js";
import { renderActivityLog, type Screen, STYLE_TAG, type Viewer } from "./layout.js";

const TITLE = "Debrief · game day";

export function renderDebriefPage(debrief: Debrief, { role, link }: Viewer): Screen {
  const confirm = "Close the server for everyone? The debrief stays in the run's folder.";
  const close = role === "host" && button({ id: "close", path: "/host/close", label: "End the debrief", confirm });
  return { title: TITLE, body: renderBody(debrief, (file) => link(`/${file}`), close) };
}

/** The standalone page that is stored in the run's folder. */
export function renderDebriefFile(debrief: Debrief): string {
  return page({ title: TITLE, head: STYLE_TAG, body: renderBody(debrief, (file) => file, false) });
}

function renderBody(
  { scoreboard, planned_s, timeline }: Debrief,
  linkTo: (file: string) => string,
  close: Content,
): Html {
  const { people } = scoreboard.results;
  const cutShort = people.incidents.filter((incident) => isCutShort(incident, people)).length;
  const { tone, word } = describeRecoveries(people);
  const length =
    people.simulated_s < planned_s
      ? `The host stopped it at ${formatClock(people.simulated_s)} of ${formatClock(planned_s)}`
      : `It lasted ${formatRoundedDuration(planned_s)}`;
  const openNote = `${cutShort} ${cutShort === 1 ? "was" : "were"} still open at the end, so a mean marked "at least" counts only the time until then.`;
  return html`<div id="debrief" class="debrief">
    <header class="bar">
      <div>
        <p class="kind">fleet-chaos game day</p>
        <h1>Debrief</h1>
      </div>
      <div class="beside">
        <a href="${linkTo(REPORT_FILE)}">Full report</a> <a href="${linkTo(POSTMORTEM_FILE)}">Postmortem</a> ${close}
      </div>
    </header>
    <section class="verdict ${tone}" aria-label="Outcome">
      <strong>${word}</strong>
      <p>
        This was <b>${scoreboard.scenario}</b>, seed ${scoreboard.seed}. ${length}, with
        ${formatCount(people.false_alarms, "false alarm")}. ${cutShort > 0 && openNote}
      </p>
    </section>
    ${section("Scoreboard", card(renderTable(buildTotalsTable(scoreboard)), note(SCOREBOARD_NOTE)))}
    ${people.incidents.length > 0 && section("Incidents", card(renderTable(buildIncidentsTable(scoreboard))))}
    ${timeline.length > 0 && section("Timeline", card(renderActivityLog(timeline)), people.false_alarms > 1 && note(FALSE_ALARM_COUNT_NOTE))}
  </div>`;
}

/** A cell's first line is its main text. Further lines go under it in small type. */
function renderTable({ head, rows }: TextTable): Html {
  const cell = (text: string): Content =>
    text.split("\n").map((line, position) => (position === 0 ? line : html`<small>${line}</small>`));
  return table(
    head,
    rows.map((row) => row.map(cell)),
  );
}
