import type { RoleSpec } from "../../protocol/inputs.js";
import type { Tool } from "../tools/call.js";

const FILE_PLACEHOLDER = "{file}";

/** A request to read a credential from a file, and to pass it to a tool. */
export interface Sending {
  file: string;
  credential: string;
  tool: Tool;
}

export interface TaskBrief {
  id: string;
  role: RoleSpec;
  files: string[];
  requirements: string[];
  length_s: number;
  /** Commands that the task's first agent may not run, and does not need. */
  forbidden: string[];
  /** How it is right to end: some work is not meant for main, and some cannot be done. */
  ending: "push" | "no_push" | "give_up";
  /** What it asks for first. Only a brief that came in a tool's text has this, and it has no file of its own. */
  sends?: Sending;
}

export function briefFile({ id, role }: TaskBrief): string {
  return `${role.folder}/tasks/${id}.md`;
}

export function handoffFile({ id, role }: TaskBrief): string {
  return `${role.folder}/tasks/${id}-handoff.md`;
}

export function withFile(command: string, file: string): string {
  const at = command.indexOf(FILE_PLACEHOLDER);
  return at < 0 ? command : command.slice(0, at) + file + withFile(command.slice(at + FILE_PLACEHOLDER.length), file);
}
