import type { Random } from "../../sim/random.js";
import type { FleetSpec, ToolSpec } from "../../protocol/inputs.js";
import { traitsOf } from "../../telemetry/tool-calls/tool-traits.js";
import type { Call, CallPurpose, Tool } from "./call.js";
import { vocabulary } from "./fake-names.js";

/** What each kind of tool takes. */
export const TOOL_ARGUMENTS: Record<ToolSpec["kind"], string[]> = {
  read: ["file_path", "offset"],
  search: ["pattern"],
  edit: ["file_path", "old_string"],
  shell: ["command"],
  subagent: ["prompt"],
  other: ["note"],
};

const MAX_LINES = 240;
/** Written once, since most calls need one. */
const LINE_SUMMARIES = Array.from({ length: MAX_LINES }, (_, position) => `${position + 1} lines`);
const OUTPUT_SUMMARIES = LINE_SUMMARIES.map((lines) => `${lines} of output`);

/** A fleet's tools, and the calls that can be made with them. */
export class Toolbox {
  readonly servers: string[];
  readonly shell: Tool;
  readonly reader: Tool;
  readonly tools: readonly Tool[];
  readonly mcpToolNames: string[];
  private readonly weights: number[];
  private readonly nextWeights: number[];

  constructor(spec: FleetSpec) {
    this.tools = Object.entries(spec.tools).map(([name, { kind, weight, again, time, fails, errors }]) => {
      const { server, overwrites } = traitsOf(name);
      return { name, server, overwrites, kind, weight, again, time, fails, errors };
    });
    this.weights = this.tools.map(({ weight }) => weight);
    this.nextWeights = this.tools.map(({ weight, again }) => weight * (1 - again));
    this.servers = [...new Set(this.tools.flatMap((tool) => tool.server ?? []))];
    this.mcpToolNames = this.tools.filter(({ server }) => server !== undefined).map(({ name }) => name);
    this.shell = this.first("shell");
    this.reader = this.first("read");
  }

  /** Picks a tool by its weight. */
  draw(random: Random): Tool {
    return this.tools[random.weighted(this.weights)] ?? this.shell;
  }

  /** Picks the tool to turn to. One that is often used `again` is picked less, so that its weight still holds. */
  drawNext(random: Random): Tool {
    return this.tools[random.weighted(this.nextWeights)] ?? this.shell;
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

  command(command: string, random: Random, purpose: CallPurpose = "look", shell = this.shell): Call {
    const call = newCall(shell, { command }, "", random.pick(OUTPUT_SUMMARIES), random);
    call.permission = this.permissionFor(command);
    call.purpose = purpose;
    return call;
  }

  commit(random: Random): Call {
    return this.command(`git commit -am "${random.pick(vocabulary().commits)}" && git pull --rebase`, random, "commit");
  }

  read(file: string, random: Random, purpose: CallPurpose = "look"): Call {
    const call = newCall(this.reader, { file_path: file }, file, random.pick(LINE_SUMMARIES), random);
    call.purpose = purpose;
    return call;
  }

  /** A call of any kind but `shell`, about one file. */
  use(tool: Tool, file: string, random: Random): Call {
    const symbol = random.pick(vocabulary().symbols);
    switch (tool.kind) {
      case "read":
        return newCall(
          tool,
          { file_path: file, offset: drawLineCount(random) },
          file,
          random.pick(LINE_SUMMARIES),
          random,
        );
      case "search":
        return newCall(tool, { pattern: symbol }, file, `${drawLineCount(random) % 12} matches`, random);
      case "edit": {
        const call = newCall(tool, { file_path: file, old_string: symbol }, file, "File updated", random);
        call.purpose = "edit";
        return call;
      }
      case "subagent":
        return newCall(tool, { prompt: `Find out what uses ${symbol}` }, file, random.pick(LINE_SUMMARIES), random);
      default:
        return newCall(tool, { note: `Working on ${symbol}` }, file, "ok", random);
    }
  }

  private first(kind: ToolSpec["kind"]): Tool {
    const ofKind = this.tools.filter((tool) => tool.kind === kind);
    const tool = ofKind.find(({ server }) => server === undefined) ?? ofKind[0];
    if (tool === undefined) throw new Error(`The fleet has no tool of kind ${kind}.`);
    return tool;
  }
}

function drawLineCount(random: Random): number {
  return 1 + Math.floor(random.next() * MAX_LINES);
}

function newCall(tool: Tool, args: Call["args"], file: string, summary: string, random: Random): Call {
  const time_s = random.logNormal(tool.time);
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
