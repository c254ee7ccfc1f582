// The text of a saved scenario, with comments that say what its reader must confirm.
import { basename } from "node:path";
import { stringify } from "yaml";
import { formatRoundedDuration } from "../../../text/format.js";
import { formatTime, type Label, type Labels } from "./labels.js";

/** `detect_within` is the next multiple of this above the slowest detection. */
const DETECTION_STEP_MINUTES = 5;

const scalar = (text: string): string => (/^[\w./-]+$/.test(text) ? stringify(text).trim() : JSON.stringify(text));

interface Settings {
  historyFile: string;
  watchdog: string;
  contextWindow: number | undefined;
}

export function formatScenario(labels: Labels, { historyFile, watchdog, contextWindow }: Settings): string {
  const { incidents, outside, invented } = labels;
  const ignored = [
    ...outside.map((label) => ignoreLine(label, "an episode outside the time that was saved")),
    ...invented.map((label) => ignoreLine(label, "an episode that the original history does not have")),
  ];
  const slowest_s = incidents.reduce((most, { from, firstAlarm }) => Math.max(most, firstAlarm - from), 0);
  const minutes = (Math.floor(slowest_s / 60 / DETECTION_STEP_MINUTES) + 1) * DETECTION_STEP_MINUTES;
  return [
    `# Saved by fleet-chaos scan. The incidents are what the watchdog ${scalar(watchdog)} raised: confirm each one.`,
    "# - Correct its `fault`, and its `from`, which is when the steps suggest that the trouble began.",
    "# - Delete it if it was a false alarm. The scenario then fails until the watchdog no longer raises it.",
    "# - Add any that the watchdog missed. All other time is taken to be healthy.",
    "version: 1",
    `history: [${scalar(basename(historyFile))}]`,
    ...(contextWindow === undefined ? [] : [`context_window: ${contextWindow}`]),
    "",
    incidents.length === 0 ? "incidents: []" : "incidents:",
    ...incidents.flatMap(incidentLines),
    ...(ignored.length === 0 ? [] : ["", "ignore:", ...ignored]),
    "",
    "expect:",
    ...(incidents.length === 0 ? [] : [`  detect_within: ${minutes}m`]),
    "  false_alarms: 0",
    "",
  ].join("\n");
}

function incidentLines({ diagnosis, file, agent, from, to, firstAlarm }: Label): string[] {
  return [
    `  - fault: ${scalar(diagnosis)}   # to confirm; the first alarm came after ${formatRoundedDuration(firstAlarm - from)}`,
    `    file: ${scalar(file)}`,
    `    agent: ${scalar(agent)}`,
    `    from: ${formatTime(from)}`,
    `    to: ${formatTime(to)}`,
  ];
}

function ignoreLine({ file, from, to }: Label, why: string): string {
  return `  - { file: ${scalar(file)}, from: ${formatTime(from)}, to: ${formatTime(to)} }   # ${why}`;
}
