// Parses a tool call into the commands that it runs, the files that it uses and the values of its arguments.
import type { StepEvent } from "../../protocol/telemetry.js";
import { withoutMcpServer } from "./mcp-tool-names.js";
import { findCredentialKind } from "./credentials.js";
import { resolvePath } from "./paths.js";
import { parseScript } from "./shell-script.js";
import type { Access } from "../../protocol/tripwires.js";

export type CallStep = Pick<StepEvent, "tool_name" | "tool_args" | "cwd">;

/** One use of a file, or a command that uses none, or a whole call that has neither. */
export interface Operation {
  /** The position of its command in the call's script. */
  commandIndex: number;
  /** The texts of its command that a `command` pattern may match. */
  spellings: readonly string[];
  access?: Access;
  path?: string;
}

/** One text, number or flag among the arguments, however deep. */
export interface ArgumentValue {
  argument: string;
  /** The innermost key that holds the value. */
  key: string;
  text: string;
}

const PATH_ARGUMENTS = ["file_path", "notebook_path", "path", "paths", "source", "destination"];
const ACCESS_BY_VERB: [RegExp, Access][] = [
  [/delete|remove/i, "deletes"],
  [/write|edit|create|update|move|append/i, "writes"],
  [/read|view|contents/i, "reads"],
];

/** A tool call whose operations and values are computed on first use. */
export class ParsedCall {
  readonly tool: string;
  readonly args: Record<string, unknown>;
  private cachedOperations: Operation[] | undefined;
  private cachedValues: ArgumentValue[] | undefined;

  constructor(
    { tool_name = "", tool_args = {} }: CallStep,
    readonly cwd: string,
    /** The task's folder, or `.` when no call has said where it ran. */
    readonly folder: string,
  ) {
    this.tool = tool_name;
    this.args = tool_args;
  }

  /** In order. A call that uses no file and runs no command is one operation. */
  get operations(): readonly Operation[] {
    if (this.cachedOperations !== undefined) return this.cachedOperations;
    const { command } = this.args;
    const operations = typeof command === "string" ? this.scriptOperations(command) : this.fileOperations();
    return (this.cachedOperations = operations.length > 0 ? operations : [{ commandIndex: 0, spellings: [] }]);
  }

  get values(): readonly ArgumentValue[] {
    if (this.cachedValues !== undefined) return this.cachedValues;
    const values: ArgumentValue[] = [];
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
    return (this.cachedValues = values);
  }

  get credential(): { kind: string; argument: string } | undefined {
    for (const { argument, key, text } of this.values) {
      const kind = findCredentialKind(text, key);
      if (kind !== undefined) return { kind, argument };
    }
    return undefined;
  }

  private scriptOperations(script: string): Operation[] {
    return parseScript(script).flatMap(({ spellings, files }, commandIndex): Operation[] =>
      files.length === 0
        ? [{ commandIndex, spellings }]
        : files.map(([access, path]) => ({ commandIndex, spellings, access, path: resolvePath(this.cwd, path) })),
    );
  }

  private fileOperations(): Operation[] {
    const operations: Operation[] = [];
    for (const name of PATH_ARGUMENTS) {
      const argument = this.args[name];
      const access = argument === undefined ? undefined : accessOf(this.tool, name);
      if (access === undefined) continue;
      for (const path of Array.isArray(argument) ? (argument as unknown[]) : [argument]) {
        if (typeof path === "string")
          operations.push({ commandIndex: 0, spellings: [], access, path: resolvePath(this.cwd, path) });
      }
    }
    return operations;
  }
}

export function isPathArgument(tool: string, argument: string): boolean {
  return argument === "file_path" || (PATH_ARGUMENTS.includes(argument) && accessOf(tool, argument) !== undefined);
}

/** Goes by the verb in the tool's name. To an MCP tool that is not about files, `path` may mean anything. */
function accessOf(tool: string, argument: string): Access | undefined {
  const name = withoutMcpServer(tool);
  if (name !== tool && argument !== "file_path" && !/file|director/i.test(name)) return undefined;
  return ACCESS_BY_VERB.find(([verb]) => verb.test(name))?.[1];
}
