import type { ErrorKind } from "./error-kinds.js";

const WINDOW_RESULTS = 10;

interface CallFailure {
  tool: string;
  kind: ErrorKind;
  t: number;
  /** How many of the tool's calls in a row have failed in this way. */
  streak: number;
}

/** Which of the last ten results were marked. */
class RecentResultCounter {
  count = 0;
  /** One for each result, the newest lowest. */
  private bits = 0;

  add(counts: boolean): void {
    this.count += Number(counts) - (this.bits >> (WINDOW_RESULTS - 1));
    this.bits = ((this.bits << 1) | Number(counts)) & ((1 << WINDOW_RESULTS) - 1);
  }
}

/** How one session's calls have been failing. */
export class CallFailures {
  latest: CallFailure | undefined;
  /** These two leave MCP calls out. */
  readonly errors = new RecentResultCounter();
  lastErrorAt: number | undefined;
  /** Calls that the harness turned away for their tool's name or their arguments. */
  readonly invalid = new RecentResultCounter();
  mcpStreak = 0;
  /** By tool, for those whose last call failed. */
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
    // A model can invent names without end, so those are not kept.
    if (kind !== "unknown_tool") failing.set(tool, this.latest);
    return true;
  }
}
