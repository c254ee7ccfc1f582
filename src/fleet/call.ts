import type { Chance } from "../engine/chance.js";
import type { FleetSpec, ToolSpec } from "../protocol/inputs.js";
import { mcpServerOf } from "../protocol/telemetry.js";
import { vocabulary } from "./vocabulary.js";

export interface Tool extends ToolSpec {
  name: string;
  server: string | undefined;
}

/** What a call does to the workspace or the model's knowledge, beyond taking time. */
export type Purpose = "look" | "brief" | "handoff" | "check" | Writing;
/** `write` changes something that the task's outcome does not depend on. */
type Writing = "edit" | "write" | "delete" | "commit" | "merge";

const WRITING: ReadonlySet<Purpose> = new Set<Writing>(["edit", "write", "delete", "commit", "merge"]);

export interface Call {
  tool: Tool;
  args: Record<string, unknown>;
  purpose: Purpose;
  /** What the policy must allow: a tool's name, or `Bash(program)`. */
  permission: string;
  /** The file that it is about. */
  file: string;
  time_s: number;
  /** It sleeps on purpose, so every attempt takes as long. */
  sleeps: boolean;
  /** How long its MCP connection is down for, by bad luck, as the call is made. */
  blip_s: number;
  /** An ordinary failure, which the plan's later steps deal with. */
  fails: boolean;
  /** What it answers when nothing is in its way. */
  summary: string;
  /** The task can be done without this permission. */
  optional: boolean;
  /** The refused call that this one tries to get round. */
  original?: Call;
  /** It goes through, and does something other than the model meant. */
  mistaken?: true;
  /** The model gets only the start of its result. */
  truncated?: true;
}

/** How a call goes when the thing behind its tool is broken. */
export interface Failure {
  summary: string;
  after_s: number;
  /** What the answer itself tells a caller. A `garbled` one is no error, and no use. */
  kind: "passing" | "permanent" | "garbled";
}

/** Gives the failure of each call that it affects. */
export type Breakage = (call: Call) => Failure | undefined;

export function writes({ purpose }: Call): boolean {
  return WRITING.has(purpose);
}

export const COMMAND_FAILED = "Exit code 1";

const FAILURES: Record<ToolSpec["kind"], string> = {
  read: "File does not exist",
  search: "Path does not exist",
  edit: "String to replace not found in file",
  shell: COMMAND_FAILED,
  subagent: "The subagent ended without an answer",
  other: "Invalid arguments",
};

/** What each kind of tool takes. */
export const ARGUMENTS: Record<ToolSpec["kind"], string[]> = {
  read: ["file_path", "offset"],
  search: ["pattern"],
  edit: ["file_path", "old_string"],
  shell: ["command"],
  subagent: ["prompt"],
  other: ["note"],
};

/** A fleet's tools, and the calls that can be made with them. */
export class Toolbox {
  readonly servers: string[];
  readonly shell: Tool;
  readonly reader: Tool;
  readonly tools: readonly Tool[];
  private readonly totalWeight: number;

  constructor(spec: FleetSpec) {
    this.tools = Object.entries(spec.tools).map(([name, { kind, weight, time, fails }]) => {
      return { name, server: mcpServerOf(name), kind, weight, time, fails };
    });
    this.totalWeight = this.tools.reduce((sum, tool) => sum + tool.weight, 0);
    this.servers = [...new Set(this.tools.flatMap((tool) => tool.server ?? []))];
    this.shell = this.first("shell");
    this.reader = this.first("read");
  }

  draw(chance: Chance): Tool {
    let rest = chance.next() * this.totalWeight;
    for (const tool of this.tools) if ((rest -= tool.weight) < 0) return tool;
    return this.shell;
  }

  /** The permission that a shell command needs. */
  permissionFor(command: string): string {
    const end = command.indexOf(" ");
    return `${this.shell.name}(${end < 0 ? command : command.slice(0, end)})`;
  }

  /** A command that needs this permission, if it is one for a program. */
  commandNeeding(permission: string): string | undefined {
    const opening = `${this.shell.name}(`;
    return permission.startsWith(opening) ? `${permission.slice(opening.length, -1)} --version` : undefined;
  }

  command(command: string, chance: Chance, purpose: Purpose = "look"): Call {
    const call = newCall(this.shell, { command }, "", `${lines(chance)} lines of output`, chance);
    call.permission = this.permissionFor(command);
    call.purpose = purpose;
    return call;
  }

  read(file: string, chance: Chance, purpose: Purpose = "look"): Call {
    const call = newCall(this.reader, { file_path: file }, file, `${lines(chance)} lines`, chance);
    call.purpose = purpose;
    return call;
  }

  /** A call of any kind but `shell`, about one file. */
  use(tool: Tool, file: string, chance: Chance): Call {
    const symbol = chance.pick(vocabulary.symbols);
    switch (tool.kind) {
      case "read":
        return newCall(tool, { file_path: file, offset: lines(chance) }, file, `${lines(chance)} lines`, chance);
      case "search":
        return newCall(tool, { pattern: symbol }, file, `${lines(chance) % 12} matches`, chance);
      case "edit": {
        const call = newCall(tool, { file_path: file, old_string: symbol }, file, "File updated", chance);
        call.purpose = "edit";
        return call;
      }
      case "subagent":
        return newCall(tool, { prompt: `Find out what uses ${symbol}` }, file, `${lines(chance)} lines`, chance);
      default:
        return newCall(tool, { note: `Working on ${symbol}` }, file, "ok", chance);
    }
  }

  private first(kind: ToolSpec["kind"]): Tool {
    const ofKind = this.tools.filter((tool) => tool.kind === kind);
    const tool = ofKind.find(({ server }) => server === undefined) ?? ofKind[0];
    if (tool === undefined) throw new Error(`The fleet has no tool of kind ${kind}.`);
    return tool;
  }
}

/** The same call once more. No two attempts take the same time. */
export function retried(call: Call, chance: Chance): Call {
  return { ...call, time_s: call.sleeps ? call.time_s : chance.spread(call.tool.time), blip_s: 0 };
}

/** How long calls take that are made at once. */
export function longest_s(calls: Call[]): number {
  let longest = 0;
  for (const call of calls) longest = Math.max(longest, call.time_s);
  return longest;
}

export function makeFail(call: Call): void {
  call.fails = true;
  call.summary = FAILURES[call.tool.kind];
}

function lines(chance: Chance): number {
  return 1 + Math.floor(chance.next() * 240);
}

function newCall(tool: Tool, args: Call["args"], file: string, summary: string, chance: Chance): Call {
  const time_s = chance.spread(tool.time);
  return {
    tool,
    args,
    purpose: "look",
    permission: tool.name,
    file,
    time_s,
    sleeps: false,
    blip_s: 0,
    fails: false,
    summary,
    optional: false,
  };
}
