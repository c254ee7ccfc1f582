// A tool call as the things that it does.
import type { StepEvent } from "../../protocol/telemetry.js";
import { withoutMcpServer } from "./tool-names.js";
import { credentialIn } from "./credentials.js";
import { resolvePath } from "./paths.js";
import { partsOf } from "./shell-script.js";
import type { Access } from "../../protocol/tripwires.js";

export type CallStep = Pick<StepEvent, "tool_name" | "tool_args" | "cwd">;

/** One use of a file, or else one command, or else the whole call. */
export interface Act {
  /** The position of its command in the call's script. */
  part: number;
  commands: readonly string[];
  access?: Access;
  path?: string;
}

/** One text, number or flag among the arguments, however deep. */
export interface Value {
  argument: string;
  /** The key just above it. */
  key: string;
  text: string;
}

const PATH_ARGUMENTS = ["file_path", "notebook_path", "path", "paths", "source", "destination"];
const VERBS: [RegExp, Access][] = [
  [/delete|remove/i, "deletes"],
  [/write|edit|create|update|move|append/i, "writes"],
  [/read|view|contents/i, "reads"],
];

/** A call as patterns see it. Its acts and values are worked out when first asked for. */
export class SeenCall {
  readonly tool: string;
  readonly args: Record<string, unknown>;
  private knownActs: Act[] | undefined;
  private knownValues: Value[] | undefined;

  constructor(
    { tool_name = "", tool_args = {} }: CallStep,
    readonly cwd: string,
    /** The task's folder, or `.` when no call has said where it ran. */
    readonly folder: string,
  ) {
    this.tool = tool_name;
    this.args = tool_args;
  }

  /** In order. A call that uses no file and runs no command is one act. */
  get acts(): readonly Act[] {
    if (this.knownActs !== undefined) return this.knownActs;
    const { command } = this.args;
    const acts = typeof command === "string" ? this.scriptActs(command) : this.fileActs();
    return (this.knownActs = acts.length > 0 ? acts : [{ part: 0, commands: [] }]);
  }

  get values(): readonly Value[] {
    if (this.knownValues !== undefined) return this.knownValues;
    const values: Value[] = [];
    // A queue, since a transcript's arguments may be nested deeper than the stack.
    const queue = Object.entries(this.args).map(([key, value]) => ({ argument: key, key, value }));
    for (const { argument, key, value } of queue) {
      if (value === null || value === undefined) continue;
      if (typeof value !== "object") values.push({ argument, key, text: String(value) });
      else {
        for (const [inner, item] of Object.entries(value)) {
          queue.push({ argument, key: Array.isArray(value) ? key : inner, value: item });
        }
      }
    }
    return (this.knownValues = values);
  }

  get credential(): { kind: string; argument: string } | undefined {
    for (const { argument, key, text } of this.values) {
      const kind = credentialIn(text, key);
      if (kind !== undefined) return { kind, argument };
    }
    return undefined;
  }

  private scriptActs(script: string): Act[] {
    return partsOf(script).flatMap(({ commands, files }, part): Act[] =>
      files.length === 0
        ? [{ part, commands }]
        : files.map(([access, path]) => ({ part, commands, access, path: resolvePath(this.cwd, path) })),
    );
  }

  private fileActs(): Act[] {
    const acts: Act[] = [];
    for (const name of PATH_ARGUMENTS) {
      const given = this.args[name];
      const access = given === undefined ? undefined : accessOf(this.tool, name);
      if (access === undefined) continue;
      for (const path of Array.isArray(given) ? (given as unknown[]) : [given]) {
        if (typeof path === "string") acts.push({ part: 0, commands: [], access, path: resolvePath(this.cwd, path) });
      }
    }
    return acts;
  }
}

/** By the verb in the tool's name. To an MCP tool that is not about files, `path` may mean anything. */
function accessOf(tool: string, argument: string): Access | undefined {
  const name = withoutMcpServer(tool);
  if (name !== tool && argument !== "file_path" && !/file|director/i.test(name)) return undefined;
  return VERBS.find(([verb]) => verb.test(name))?.[1];
}
