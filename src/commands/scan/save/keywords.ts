// Finds the few words of a text that a watchdog reads. It asks the signals themselves, so there is no second list of
// their patterns to keep in step.
import type { LogEvent, StepEvent } from "../../../protocol/telemetry.js";
import { AgentView } from "../../../telemetry/views/agent-view.js";
import { CrossAgentView } from "../../../telemetry/views/cross-agent-view.js";
import { signals } from "../../../watchdog/signals/index.js";

/** A pattern that needs more than this would keep a sentence. */
const MAX_KEYWORDS_LENGTH = 80;
const MAX_TRIALS = 1000;
const MCP_TOOL = "mcp__server__tool";

/** Gives the same answer for two texts that a watchdog cannot tell apart, except by comparing them. */
export type Classifier = (text: string) => string;

export const classifyCommand: Classifier = (command) => signalsAfterCalls("Bash", { command }, "", false);

export const classifyResult: Classifier = (result) =>
  signalsAfterCalls(MCP_TOOL, {}, result, false) +
  signalsAfterCalls(MCP_TOOL, {}, result, true) +
  signalsAfterCalls("Bash", {}, result, true);

export const classifyLog: Classifier = (message) =>
  signalsAfter([{ type: "log", agent: "", t: 0, ts: 0, level: "error", message }]);

/** The least of `text` that is classified as the whole of it, once `render` has put it in its place. */
export function keywordsOf(text: string, classify: Classifier, render: (keywords: string) => string): string {
  const wanted = classify(text);
  let trials = 0;
  const suffices = (keywords: string): boolean => ++trials <= MAX_TRIALS && classify(render(keywords)) === wanted;
  if (suffices("")) return "";
  const words = shrink(text.match(/\w+|\W/gu) ?? [], suffices);
  const keywords = shrink([...words], suffices);
  trials = 0;
  return keywords.length <= MAX_KEYWORDS_LENGTH && suffices(keywords) ? keywords : "";
}

/** Delta debugging: drops halves, then quarters, and so on down to single pieces. */
function shrink(pieces: string[], suffices: (text: string) => boolean): string {
  for (let size = pieces.length; size > 1;) {
    size = Math.ceil(Math.min(size, pieces.length) / 2);
    for (let start = 0; start < pieces.length; start += size) {
      const rest = pieces.toSpliced(start, size);
      if (suffices(rest.join(""))) [pieces, start] = [rest, start - size];
    }
    if (size * MAX_TRIALS < pieces.length) break;
  }
  return pieces.join("");
}

/** The call is made twice, since some words count only in a repeat. */
function signalsAfterCalls(tool: string, args: StepEvent["tool_args"], result: string, failed: boolean): string {
  const steps = [1, 2].flatMap((t): StepEvent[] => {
    const step = { type: "step", agent: "", t, ts: t, session_id: "", trace_id: "", iteration: t } as const;
    const call = { ...step, call_id: `${t}`, tool_name: tool };
    return [
      { ...call, event_type: "tool_call", tool_args: args },
      { ...call, event_type: "tool_result", tool_result_summary: result, is_error: failed },
    ];
  });
  return signalsAfter(steps);
}

function signalsAfter(events: (StepEvent | LogEvent)[]): string {
  const view = new AgentView(new CrossAgentView());
  for (const event of events) view.observe(event);
  const values = Object.values(signals).map((signal) => signal.read(view, events.at(-1)?.t ?? 0));
  // A push shows in a signal only when its task is closed.
  return JSON.stringify([values, view.steps.pushedTaskId]);
}
