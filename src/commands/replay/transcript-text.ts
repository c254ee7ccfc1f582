// Formats an agent's transcript for the terminal. All text from the record is sanitized.
import type { StepEvent } from "../../protocol/telemetry.js";
import type { FirstDamage, TranscriptEntry } from "./transcript.js";
import { formatClock, formatRoundedDuration, formatNumber } from "../../text/format.js";
import { colors, sanitize } from "../../terminal/terminal.js";

const INDENT = " ".repeat(17);

const safeText = (value: unknown): string => sanitize(String(value ?? ""));
const formatTokens = (count: number | undefined): string => formatNumber(Number(count ?? 0));

export class TranscriptFormatter {
  private session: string | undefined;
  private task: string | undefined;

  constructor(private readonly damage: FirstDamage | undefined) {}

  format(entry: TranscriptEntry): string[] {
    const when = colors.dim(formatClock(entry.t).padStart(7));
    const marker = (text: string): string => `${when}  ${colors.cyan(`--- ${text} ---`)}`;
    if (entry.type === "remedy") return [marker(`${safeText(entry.action)}: ${safeText(entry.message)}`)];
    const markers = this.markersBefore(entry).map(marker);
    const line = (label: string, text: string): string => `${when}  ${label}  ${text}`;
    const damageMarker = this.isDamage(entry) ? `  ${colors.red(colors.bold("<-- the damage"))}` : "";
    switch (entry.event_type) {
      case "compaction":
        return [
          ...markers,
          marker(
            `COMPACTION: ${formatTokens(entry.input_tokens)} tokens became a summary, leaving ${formatTokens(entry.messages_tokens)}`,
          ) + damageMarker,
        ];
      case "turn": {
        const stop = entry.stop_reason === "tool_use" ? "" : `, ${safeText(entry.stop_reason)}`;
        const facts = `${formatRoundedDuration(Number(entry.latency_ms ?? 0) / 1000)}, ${formatTokens(entry.output_tokens)} tokens out, ${formatTokens(entry.messages_tokens)} in context${stop}`;
        return [...markers, line(colors.dim("turn  "), colors.dim(facts)) + damageMarker];
      }
      case "tool_call":
        return [
          ...markers,
          line(
            "call  ",
            `${colors.bold(safeText(entry.tool_name))} ${safeText(JSON.stringify(entry.tool_args ?? {}))}`,
          ) + damageMarker,
        ];
      default: {
        const [first, ...rest] = String(entry.tool_result_summary ?? "")
          .split(/\r?\n/)
          .map(sanitize);
        const label = entry.is_error ? colors.red("error ") : "result";
        const truncationNote = entry.truncated
          ? [colors.yellow(colors.bold("[CUT SHORT: the agent saw no more than this]"))]
          : [];
        return [
          ...markers,
          line(label, `${safeText(entry.tool_name)}: ${first}`) + damageMarker,
          ...[...rest, ...truncationNote].map((more) => INDENT + more),
        ];
      }
    }
  }

  private isDamage({ t, event_type, call_id }: StepEvent): boolean {
    const step = this.damage?.step;
    return step?.t === t && step.event_type === event_type && step.call_id === call_id;
  }

  private markersBefore({ session_id, trace_id }: StepEvent): string[] {
    const markers = [];
    if (this.session === undefined) markers.push(`session ${safeText(session_id)}`);
    else if (session_id !== this.session)
      markers.push(`NEW SESSION ${safeText(session_id)}: nothing above is in its context`);
    if (trace_id !== this.task && trace_id !== "") markers.push(`task ${safeText(trace_id)}`);
    [this.session, this.task] = [session_id, trace_id];
    return markers;
  }
}
