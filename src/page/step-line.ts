import type { AlertStep } from "../protocol/history.js";
import type { StepEvent } from "../protocol/telemetry.js";
import { formatDuration, formatRoundedDuration, formatNumber } from "../text/format.js";
import { html } from "./html.js";
import type { LogLine } from "./components.js";

type Step = Pick<
  StepEvent,
  "event_type" | "tool_name" | "is_error" | "latency_ms" | "output_tokens" | "messages_tokens" | "stop_reason"
>;

const LABELS = { turn: "turn", tool_call: "call", tool_result: "result", compaction: "compaction" };

/**
 * A log line for one step of a simulated or real agent.
 * `detail` is extra text, and `source` says where the step is from.
 */
export function stepLine(when: string, step: Step, detail?: string, source?: string): LogLine {
  const { tool_name, output_tokens, messages_tokens, latency_ms, stop_reason } = step;
  const facts = [
    detail,
    output_tokens !== undefined && `${formatNumber(output_tokens)} tokens out`,
    messages_tokens !== undefined && `${formatNumber(messages_tokens)} in context`,
    stop_reason !== "tool_use" && stop_reason,
    latency_ms !== undefined && (latency_ms < 1000 ? formatDuration : formatRoundedDuration)(latency_ms / 1000),
  ];
  return {
    when,
    label: step.is_error ? "error" : LABELS[step.event_type],
    tone: step.is_error ? "fail" : "plain",
    text: html`${tool_name && html`<code>${tool_name}</code>`} ${facts.filter(Boolean).join(" · ")}
    ${source && html`<span class="muted">(${source})</span>`}`,
  };
}

/** A log line for a step from history, with its time of day in UTC and its line in the file. */
export function alertStepLine(step: AlertStep): LogLine {
  const facts = [step.call !== undefined && `arguments #${step.call}`, step.denied && "denied"];
  return stepLine(step.at.slice(11, 19), step, facts.filter(Boolean).join(" · "), `line ${step.line}`);
}
