// An agent's transcript, line by line. All of a record's text is printed as text.
import type { StepEvent } from "../../protocol/telemetry.js";
import type { Damage, Entry } from "./transcript.js";
import { formatClock, formatRoundedDuration, formatNumber } from "../../text/format.js";
import { colors, sanitize } from "../../terminal/terminal.js";

const INDENT = " ".repeat(17);

const text = (value: unknown): string => sanitize(String(value ?? ""));
const tokens = (count: number | undefined): string => formatNumber(Number(count ?? 0));

export class TranscriptText {
  private session: string | undefined;
  private task: string | undefined;

  constructor(private readonly damage: Damage | undefined) {}

  linesOf(entry: Entry): string[] {
    const when = colors.dim(formatClock(entry.t).padStart(7));
    const mark = (words: string): string => `${when}  ${colors.cyan(`--- ${words} ---`)}`;
    if (entry.type === "remedy") return [mark(`${text(entry.action)}: ${text(entry.message)}`)];
    const marks = this.marksBefore(entry).map(mark);
    const line = (label: string, words: string): string => `${when}  ${label}  ${words}`;
    const blame = this.isDamage(entry) ? `  ${colors.red(colors.bold("<-- the damage"))}` : "";
    switch (entry.event_type) {
      case "compaction":
        return [
          ...marks,
          mark(
            `COMPACTION: ${tokens(entry.input_tokens)} tokens became a summary, leaving ${tokens(entry.messages_tokens)}`,
          ) + blame,
        ];
      case "turn": {
        const stop = entry.stop_reason === "tool_use" ? "" : `, ${text(entry.stop_reason)}`;
        const facts = `${formatRoundedDuration(Number(entry.latency_ms ?? 0) / 1000)}, ${tokens(entry.output_tokens)} tokens out, ${tokens(entry.messages_tokens)} in context${stop}`;
        return [...marks, line(colors.dim("turn  "), colors.dim(facts)) + blame];
      }
      case "tool_call":
        return [
          ...marks,
          line("call  ", `${colors.bold(text(entry.tool_name))} ${text(JSON.stringify(entry.tool_args ?? {}))}`) +
            blame,
        ];
      default: {
        const [first, ...rest] = String(entry.tool_result_summary ?? "")
          .split(/\r?\n/)
          .map(sanitize);
        const label = entry.is_error ? colors.red("error ") : "result";
        const cut = entry.truncated ? [colors.yellow(colors.bold("[CUT SHORT: the agent saw no more than this]"))] : [];
        return [
          ...marks,
          line(label, `${text(entry.tool_name)}: ${first}`) + blame,
          ...[...rest, ...cut].map((more) => INDENT + more),
        ];
      }
    }
  }

  private isDamage({ t, event_type, call_id }: StepEvent): boolean {
    const step = this.damage?.step;
    return step?.t === t && step.event_type === event_type && step.call_id === call_id;
  }

  private marksBefore({ session_id, trace_id }: StepEvent): string[] {
    const marks = [];
    if (this.session === undefined) marks.push(`session ${text(session_id)}`);
    else if (session_id !== this.session)
      marks.push(`NEW SESSION ${text(session_id)}: nothing above is in its context`);
    if (trace_id !== this.task && trace_id !== "") marks.push(`task ${text(trace_id)}`);
    [this.session, this.task] = [session_id, trace_id];
    return marks;
  }
}
