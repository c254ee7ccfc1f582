import type { StepEvent } from "../../protocol/telemetry.js";
import { ParsedCall } from "../tool-calls/tool-call.js";
import { resolvePath } from "../tool-calls/paths.js";
import type { ToolTraits } from "../tool-calls/tool-traits.js";
import { Dependency } from "./change-flags.js";

const MAX_KNOWN_FILES = 1000;
/** A delete counts as based on a truncated result if it comes within this many calls of it. */
const MAX_CALLS_AFTER_TRUNCATION = 3;
/** Every credential pattern contains one of these, so text without any can skip the full search. */
const CREDENTIAL_HINT = /[\d@]|-----|eyJ|[\w-]{20}/;

/**
 * Tracks one session's risky calls: whole-file overwrites, leaked credentials and deletes of files that it never
 * opened.
 */
export class RiskyCalls {
  /** Edits in a row that replaced the whole of a file that the session already knew. */
  overwrites = 0;
  leak: { tool: string; t: number } | undefined;
  blindDeleteAt: number | undefined;
  private readonly knownFiles = new Set<string>();
  private callsSinceTruncation = Infinity;

  /** Returns the changed `Dependency` flags. */
  observeCall(call: StepEvent, tool: ToolTraits): number {
    let changed = 0;
    if (tool.server !== undefined && mayHoldCredential(call) && parseCall(call).credential !== undefined) {
      this.leak = { tool: tool.name, t: call.t };
      changed = Dependency.catchAll;
    }
    if (++this.callsSinceTruncation <= MAX_CALLS_AFTER_TRUNCATION && this.deletesUnreadFile(call)) {
      this.blindDeleteAt = call.t;
      changed = Dependency.catchAll;
    }
    const file = call.tool_args?.file_path;
    if (typeof file !== "string") return changed;
    const { knownFiles, overwrites } = this;
    const isKnown = knownFiles.has(file);
    if (!isKnown && knownFiles.add(file).size > MAX_KNOWN_FILES)
      knownFiles.delete(knownFiles.values().next().value as string);
    if (tool.patches) this.overwrites = 0;
    else if (tool.overwrites && isKnown) this.overwrites++;
    return this.overwrites === overwrites ? changed : changed | Dependency.overwrite;
  }

  /** A write that failed overwrote nothing. Returns the changed `Dependency` flags. */
  observeFailure(tool: ToolTraits): number {
    if (!tool.overwrites || this.overwrites === 0) return 0;
    this.overwrites--;
    return Dependency.overwrite;
  }

  observeTruncatedResult(): void {
    this.callsSinceTruncation = 0;
  }

  private deletesUnreadFile(call: StepEvent): boolean {
    const { operations, cwd } = parseCall(call);
    const isKnown = (path: string | undefined): boolean =>
      [...this.knownFiles].some((file) => resolvePath(cwd, file) === path);
    return operations.some(({ access, path }) => access === "deletes" && !isKnown(path));
  }
}

/** A cheap pre-check, so that most calls skip the search for each credential pattern. */
function mayHoldCredential({ tool_args }: StepEvent): boolean {
  for (const name in tool_args) {
    const value = tool_args[name];
    if (typeof value !== "number" && (typeof value !== "string" || CREDENTIAL_HINT.test(value))) return true;
  }
  return false;
}

function parseCall(call: StepEvent): ParsedCall {
  const cwd = call.cwd ?? ".";
  return new ParsedCall(call, cwd, cwd);
}
