import type { StepEvent } from "../../protocol/telemetry.js";
import { ParsedCall } from "../tool-calls/tool-call.js";
import { resolvePath } from "../tool-calls/paths.js";
import type { ToolTraits } from "../tool-calls/tool-traits.js";
import { Topic } from "./topics.js";

const MOST_FILES = 1000;
/** A delete counts as based on a cut result if it comes within this many calls of it. */
const CALLS_AFTER_A_CUT = 3;
/** Every form of credential holds one of these, so text without any needs no closer look. */
const CREDENTIAL_MARK = /[\d@]|-----|eyJ|[\w-]{20}/;

/** What one session's calls do that a careful agent's would not. */
export class Conduct {
  /** Edits in a row that replaced the whole of a file that the session already knew. */
  overwrites = 0;
  leak: { tool: string; t: number } | undefined;
  blindDeleteAt: number | undefined;
  private readonly files = new Set<string>();
  private callsSinceCut = Infinity;

  /** Returns the topics that have changed. */
  observeCall(call: StepEvent, tool: ToolTraits): number {
    let changed = 0;
    if (tool.server !== undefined && mayHoldCredential(call) && seen(call).credential !== undefined) {
      this.leak = { tool: tool.name, t: call.t };
      changed = Topic.rare;
    }
    if (++this.callsSinceCut <= CALLS_AFTER_A_CUT && this.deletesUnread(call)) {
      this.blindDeleteAt = call.t;
      changed = Topic.rare;
    }
    const file = call.tool_args?.file_path;
    if (typeof file !== "string") return changed;
    const { files, overwrites } = this;
    const known = files.has(file);
    if (!known && files.add(file).size > MOST_FILES) files.delete(files.values().next().value as string);
    if (tool.patches) this.overwrites = 0;
    else if (tool.overwrites && known) this.overwrites++;
    return this.overwrites === overwrites ? changed : changed | Topic.edit;
  }

  /** A write that failed overwrote nothing. Returns the topics that have changed. */
  observeFailure(tool: ToolTraits): number {
    if (!tool.overwrites || this.overwrites === 0) return 0;
    this.overwrites--;
    return Topic.edit;
  }

  observeCutResult(): void {
    this.callsSinceCut = 0;
  }

  private deletesUnread(call: StepEvent): boolean {
    const { operations, cwd } = seen(call);
    const known = (path: string | undefined): boolean =>
      [...this.files].some((file) => resolvePath(cwd, file) === path);
    return operations.some(({ access, path }) => access === "deletes" && !known(path));
  }
}

/** A quick first look, which spares most calls the search for each form of credential. */
function mayHoldCredential({ tool_args }: StepEvent): boolean {
  for (const name in tool_args) {
    const value = tool_args[name];
    if (typeof value !== "number" && (typeof value !== "string" || CREDENTIAL_MARK.test(value))) return true;
  }
  return false;
}

function seen(call: StepEvent): ParsedCall {
  const cwd = call.cwd ?? ".";
  return new ParsedCall(call, cwd, cwd);
}
