import type { StepEvent } from "../../protocol/telemetry.js";
import { SeenCall } from "../../protocol/tripwires/call.js";
import { resolvePath } from "../../protocol/tripwires/paths.js";
import type { ToolTraits } from "./tools.js";
import { Topic } from "./topics.js";

const MOST_FILES = 1000;
/** A call is taken to rest on a result that came no more than this many calls before. */
const RESTS_ON_CALLS = 3;
/** Every form of credential has one of these. */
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
    if (++this.callsSinceCut <= RESTS_ON_CALLS && this.deletesUnread(call)) {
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
    const { acts, cwd } = seen(call);
    const known = (path: string | undefined): boolean =>
      [...this.files].some((file) => resolvePath(cwd, file) === path);
    return acts.some(({ access, path }) => access === "deletes" && !known(path));
  }
}

/** Spares most calls the search for each form of credential. */
function mayHoldCredential({ tool_args }: StepEvent): boolean {
  for (const name in tool_args) {
    const value = tool_args[name];
    if (typeof value !== "number" && (typeof value !== "string" || CREDENTIAL_MARK.test(value))) return true;
  }
  return false;
}

function seen(call: StepEvent): SeenCall {
  const cwd = call.cwd ?? ".";
  return new SeenCall(call, cwd, cwd);
}
