// A transcript does not record when Claude Code waited for approval. The wait is included in the call's duration.
import { mcpServerOf } from "../../tool-calls/mcp-tool-names.js";
import { asAmount, type LineFields } from "./line.js";

const INTERACTIVE_TOOLS = new Set(["AskUserQuestion", "ExitPlanMode", "EnterPlanMode", "exit_plan_mode"]);
const SUBAGENT_TOOLS = new Set(["Task", "Agent"]);
const BLOCKING_TOOLS = new Set(["TaskOutput", "AgentOutputTool", "Monitor", "Sleep"]);
/** Longer than any built-in tool takes on files or a web page, hooks included. */
const MAX_BUILT_IN_TOOL_S = 30;
const SHELL_TIMEOUT_S = 120;
const SHELL_GRACE_S = 10;

export interface EndedCall {
  tool: string;
  args: LineFields;
  duration_s: number;
  /** The time that the tool itself reports. */
  reported_s?: number;
  /** The user rejected the call at the prompt, or interrupted it. Claude Code uses the same text for both. */
  rejected: boolean;
  /** The call cannot have waited for approval. */
  unattended: boolean;
}

export const runsSubagent = (tool: string): boolean => SUBAGENT_TOOLS.has(tool);

/** How long the tool itself ran. Undefined if the call's time holds a wait for a person, of unknown length. */
export function workingTime({
  tool,
  args,
  duration_s,
  reported_s,
  rejected,
  unattended,
}: EndedCall): number | undefined {
  if (INTERACTIVE_TOOLS.has(tool)) return undefined;
  if (unattended || SUBAGENT_TOOLS.has(tool) || BLOCKING_TOOLS.has(tool)) return duration_s;
  if (rejected) return undefined;
  // An MCP call counts in full: a duration in its result is the server's own data, and Claude Code sets no timeout
  // short enough to reveal a wait for a person.
  if (mcpServerOf(tool) !== undefined) return duration_s;
  if (reported_s !== undefined) return Math.min(reported_s, duration_s);
  return duration_s <= maxRunTimeOf(tool, args) ? duration_s : undefined;
}

function maxRunTimeOf(tool: string, args: LineFields): number {
  if ((tool !== "Bash" && tool !== "PowerShell") || args.run_in_background === true) return MAX_BUILT_IN_TOOL_S;
  return (asAmount(args.timeout) ?? SHELL_TIMEOUT_S * 1000) / 1000 + SHELL_GRACE_S;
}
