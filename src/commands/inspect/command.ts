import type { AgentHistory, AgentState } from "../../telemetry/fleet-monitor.js";
import { detailsOf, readingsOf, stepKind, stepText } from "../gameday/agent-summary.js";
import { type Snapshot, SNAPSHOT_VERSION } from "../gameday/http/snapshot.js";
import { RunError } from "../../protocol/errors.js";
import { formatClock, truncate } from "../../text/format.js";
import { ask } from "../gameday/http/client.js";
import type { InspectFlags } from "./flags.js";
import { EXIT } from "../shared/exit-codes.js";
import { printJson } from "../../terminal/print.js";
import { colors, sanitize, table } from "../../terminal/terminal.js";

const LINES_SHOWN = 12;
const MAX_CELL_LENGTH = 140;
/** The readings of the fleet go in tables of this many columns, to fit a terminal. */
const COLUMNS = 5;

export async function inspect(agent: string | undefined, flags: InspectFlags, signal: AbortSignal): Promise<number> {
  const path = agent === undefined ? "/api/fleet" : `/api/agents/${encodeURIComponent(agent)}`;
  const snapshot = JSON.parse(await ask(flags.join, path, signal)) as Snapshot;
  if (snapshot.version !== SNAPSHOT_VERSION) throw new RunError("The host runs another version of fleet-chaos.");
  if (flags.json) printJson(snapshot);
  else console.log(describe(snapshot).join("\n\n"));
  return EXIT.pass;
}

function describe({ phase, t, duration_s, briefing, hints, agents, history, diagnoses, activity }: Snapshot): string[] {
  const [first] = agents;
  const entries = activity
    .slice(-LINES_SHOWN)
    .map((e) => [formatClock(e.t), e.kind, e.agent ?? "", e.text, e.who ?? ""]);
  return [
    `${colors.bold(formatClock(t))} of ${formatClock(duration_s)}, ${sanitize(phase)}`,
    ...(briefing !== null && history === undefined ? [sanitize(briefing)] : []),
    ...hints.map((hint) => `${colors.yellow("Hint:")} ${sanitize(hint)}`),
    ...(first && history ? oneAgent(first, history, t) : wholeFleet(agents, t)),
    ...section(
      "Diagnoses that hold",
      diagnoses.map((d) => [formatClock(d.t), d.agent, d.diagnosis, d.name]),
    ),
    ...section("Activity", entries),
  ];
}

const formatReading = ({ text, flagged }: { text: string; flagged?: boolean }): string =>
  flagged ? `! ${text}` : text;

function wholeFleet(agents: AgentState[], t: number): string[] {
  const rows = agents.map((agent) => ({ name: agent.name, readings: readingsOf(agent, t) }));
  return [[0, COLUMNS], [COLUMNS]].map((range) =>
    table(
      ["Agent", ...(rows[0]?.readings.slice(...range).map(({ label }) => label) ?? [])],
      rows.map(({ name, readings }) => [name, ...readings.slice(...range).map(formatReading)].map(sanitize)),
    ),
  );
}

function oneAgent(agent: AgentState, { step, log }: AgentHistory, t: number): string[] {
  return [
    ...section(agent.name, [
      ...readingsOf(agent, t).map((one) => [one.label, formatReading(one)]),
      ...detailsOf(agent, t),
    ]),
    ...section(
      "Steps",
      step.slice(-LINES_SHOWN).map((one) => [formatClock(one.t), stepKind(one), stepText(one)]),
    ),
    ...section(
      "Log",
      log.slice(-LINES_SHOWN).map((one) => [formatClock(one.t), one.level, one.message]),
    ),
  ];
}

function section(title: string, rows: string[][]): string[] {
  const cells = rows.map((row) => row.map((cell) => truncate(sanitize(cell), MAX_CELL_LENGTH)));
  return rows.length === 0 ? [] : [`${colors.bold(sanitize(title))}\n${table([], cells)}`];
}
