import { isDeepStrictEqual } from "node:util";
import type { StepEvent } from "../../protocol/telemetry.js";
import type { HistoryEntry } from "../../telemetry/sources/history-entry.js";
import type { AlertStep } from "../../protocol/history.js";

export const STEPS_PER_ALERT = 18;
const MAX_NAME_LENGTH = 200;

/** Strips the text from steps. Identical calls get the same number, so that a loop is still visible. */
export function toAlertSteps(entries: readonly HistoryEntry[]): AlertStep[] {
  const distinct: StepEvent[] = [];
  const numberOf = (call: StepEvent): number => {
    const { tool_name, tool_args } = call;
    const known = distinct.findIndex(
      (other) => other.tool_name === tool_name && isDeepStrictEqual(other.tool_args, tool_args),
    );
    return known >= 0 && tool_args !== undefined ? known + 1 : distinct.push(call);
  };
  return entries.flatMap(({ at, line, file, step, refusedBy }): AlertStep[] => {
    if (step === undefined) return [];
    const { event_type, is_error, latency_ms, output_tokens, messages_tokens } = step;
    return [
      {
        at: new Date(Math.round(at * 1000)).toISOString(),
        line,
        file,
        event_type,
        tool_name: step.tool_name?.slice(0, MAX_NAME_LENGTH),
        call: event_type === "tool_call" ? numberOf(step) : undefined,
        is_error,
        denied: refusedBy === "policy" || undefined,
        latency_ms,
        output_tokens,
        messages_tokens,
        stop_reason: step.stop_reason?.slice(0, MAX_NAME_LENGTH),
      },
    ];
  });
}
