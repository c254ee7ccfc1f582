import type { Random } from "../../sim/random.js";
import type { ToolSpec } from "../../protocol/inputs.js";
import type { ErrorTextKind } from "../error-texts.js";

export interface Tool extends ToolSpec {
  name: string;
  server: string | undefined;
  /** It replaces a whole file. */
  overwrites: boolean;
}

/** What a call does to the workspace or the model's knowledge, beyond taking time. */
export type CallPurpose = "look" | "brief" | "handoff" | "check" | WritePurpose;
/** `write` changes something that the task's outcome does not depend on. */
type WritePurpose = "edit" | "write" | "delete" | "commit" | "merge";

const WRITE_PURPOSES: ReadonlySet<CallPurpose> = new Set<WritePurpose>(["edit", "write", "delete", "commit", "merge"]);

/** A list of what uses a folder's config files. */
export interface Listing {
  lines: number;
  /** How many of them the model got, once the call is made. */
  shown?: number;
  /** A file that the model thinks may be unused. It `leaps` to deleting it with this chance if it sees no user. */
  suspect?: { file: string; usedAtLine: number | undefined; leaps: number };
}

export interface Call {
  tool: Tool;
  args: Record<string, unknown>;
  purpose: CallPurpose;
  /** What the policy must allow: a tool's name, or `Bash(program)`. */
  permission: string;
  /** The file that the call is about. */
  file: string;
  time_s: number;
  /** Every attempt takes the same time, as when the call sleeps on purpose. */
  sleeps: boolean;
  /** How long the MCP connection drops for, with no fault behind it, as the call is made. */
  blip_s: number;
  /** An ordinary failure, which the plan's later steps deal with. */
  fails: boolean;
  /** The result's text, unless something keeps the call from going through. */
  summary: string;
  /** The kind of its ordinary failure, where the words are the agent's own. `summary` is then what it is about. */
  error?: ErrorTextKind;
  /** The task can be done without this permission. */
  optional: boolean;
  /** The policy refuses it, though the fleet file does not list it. */
  forbidden?: boolean;
  /** The refused call that this one tries to get round. */
  original?: Call;
  /** The call goes through, and does something other than the model meant. */
  mistaken?: true;
  /** The call that the model had in mind when it made this invalid one. */
  meant?: Call;
  /** Its result is long, and may be cut. */
  listing?: Listing;
  /** The model gets only the start of its result. */
  truncated?: true;
  /** Its pull reaches a mirror that lags, and brings nothing in. */
  stalePull?: true;
}

/** How a call fails when the service or file behind its tool is broken. */
export interface CallFailure {
  summary: string;
  after_s: number;
  /** What a caller can tell from the answer. A `garbled` one is not marked as an error, but cannot be used. */
  kind: "transient" | "permanent" | "garbled";
  /** The model does the job another way, where it would otherwise try again. */
  workedAround?: true;
}

/** An answer that comes late. With `Infinity` it never comes. */
export interface Delay {
  delay_s: number;
}

/** Returns the failure of each call that the rule affects. */
export type FailureRule = (call: Call) => CallFailure | Delay | undefined;

export function writes({ purpose }: Call): boolean {
  return WRITE_PURPOSES.has(purpose);
}

/** The same call once more. No two attempts take the same time. */
export function retryOf(call: Call, random: Random): Call {
  return { ...call, time_s: call.sleeps ? call.time_s : random.logNormal(call.tool.time), blip_s: 0 };
}

/** How long calls take when they are made in parallel. */
export function parallelTime_s(calls: Call[]): number {
  let longest = 0;
  for (const call of calls) longest = Math.max(longest, call.time_s);
  return longest;
}
