import type { ErrorKind } from "./error-kinds.js";

const WINDOW_RESULTS = 10;

interface CallFailure {
  tool: string;
  kind: ErrorKind;
  t: number;
  /** How many of the tool's calls in a row have failed in this way. */
  streak: number;
}

/** Counts how many of the last ten results met some condition. */
class RecentResultCounter {
  count = 0;
  /** One bit for each result, with the newest in the lowest bit. */
  private bits = 0;

  add(counts: boolean): void {
    this.count += Number(counts) - (this.bits >> (WINDOW_RESULTS - 1));
    this.bits = ((this.bits << 1) | Number(counts)) & ((1 << WINDOW_RESULTS) - 1);
  }
}

/** How one session's calls have been failing. */
export class CallFailures {
  latest: CallFailure | undefined;
  /** `errors` and `lastErrorAt` leave out MCP calls. */
  readonly errors = new RecentResultCounter();
  lastErrorAt: number | undefined;
  /** Calls that the harness rejected because of the tool's name or the arguments. */
  readonly invalid = new RecentResultCounter();
  mcpStreak = 0;
  /** By tool, for the tools whose last call failed. */
  private readonly failing = new Map<string, CallFailure>();

  /** `kind` is undefined for a call that succeeded. Returns whether a count has changed. */
  add(tool: string, isMcp: boolean, kind: ErrorKind | undefined, t: number): boolean {
    const { errors, invalid, failing } = this;
    const before = errors.count + invalid.count + this.mcpStreak;
    if (isMcp) this.mcpStreak = kind === undefined || kind === "malformed" ? 0 : this.mcpStreak + 1;
    else errors.add(kind !== undefined);
    invalid.add(kind === "unknown_tool" || kind === "bad_arguments");
    const earlier = failing.size === 0 ? undefined : failing.get(tool);
    if (kind === undefined) {
      if (earlier === undefined) return errors.count + invalid.count + this.mcpStreak !== before;
      earlier.streak = 0;
      return failing.delete(tool);
    }
    if (!isMcp) this.lastErrorAt = t;
    this.latest = { tool, kind, t, streak: earlier?.kind === kind ? earlier.streak + 1 : 1 };
    // A model can invent any number of tool names, so unknown tools are not stored.
    if (kind !== "unknown_tool") failing.set(tool, this.latest);
    return true;
  }
}
