// A transcript does not say when Claude Code waited for approval: the wait hides inside the call's time.
import { mcpServerOf } from "../../tool-calls/tool-names.js";
import { amountOf, type Fields } from "./line.js";

const ASKS_A_PERSON = new Set(["AskUserQuestion", "ExitPlanMode", "EnterPlanMode", "exit_plan_mode"]);
const SUBAGENTS = new Set(["Task", "Agent"]);
const BLOCKS_ON_PURPOSE = new Set(["TaskOutput", "AgentOutputTool", "Monitor", "Sleep"]);
/** Longer than any built-in tool works on files or a page, hooks included. */
const BUILT_IN_LIMIT_S = 30;
const SHELL_TIMEOUT_S = 120;
const SHELL_GRACE_S = 10;

export interface EndedCall {
  tool: string;
  args: Fields;
  took_s: number;
  /** The time that the tool itself reports. */
  own_s?: number;
  /** A person turned it down at the prompt, or broke it off; Claude Code words both alike. */
  rejected: boolean;
  /** The call cannot have waited for approval. */
  unattended: boolean;
}

export const runsSubagent = (tool: string): boolean => SUBAGENTS.has(tool);

/** How long the tool itself ran. Undefined if the call's time holds a wait for a person, of unknown length. */
export function workingTime({ tool, args, took_s, own_s, rejected, unattended }: EndedCall): number | undefined {
  if (ASKS_A_PERSON.has(tool)) return undefined;
  if (unattended || SUBAGENTS.has(tool) || BLOCKS_ON_PURPOSE.has(tool)) return took_s;
  if (rejected) return undefined;
  // An MCP server's result is its own, and Claude Code sets its calls no limit that a person would outlast.
  if (mcpServerOf(tool) !== undefined) return took_s;
  if (own_s !== undefined) return Math.min(own_s, took_s);
  return took_s <= limitOf(tool, args) ? took_s : undefined;
}

function limitOf(tool: string, args: Fields): number {
  if ((tool !== "Bash" && tool !== "PowerShell") || args.run_in_background === true) return BUILT_IN_LIMIT_S;
  return (amountOf(args.timeout) ?? SHELL_TIMEOUT_S * 1000) / 1000 + SHELL_GRACE_S;
}
