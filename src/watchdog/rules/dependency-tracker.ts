import { DEPENDENCY_COUNT } from "../../telemetry/views/change-flags.js";

/** A set of rules is held as the bits of one integer, and 30 is as many as V8 handles at full speed. */
export const MAX_TRACKED_RULES = 30;
const NEVER = 2 ** 30;

/** The position of the lowest bit that is set. Loops over a set clear that bit with `bits &= bits - 1`. */
export const lowestSetBit = (bits: number): number => 31 - Math.clz32(bits & -bits);

/** Finds which of up to 30 rules need to be evaluated, without visiting each of them. At first, all rules are due. */
export class DependencyTracker {
  /** By dependency: the rules that become due when it changes. */
  private readonly dependents = new Array<number>(DEPENDENCY_COUNT).fill(0);
  /** By rule: its dependencies, and the whole second at which it is due even if none of them changes. */
  private readonly dependencies: number[];
  private readonly dueAt: number[];
  /** Every dependency that any rule has had so far. */
  private trackedDependencies = 0;
  /** The rules that become due at a set time. None of those times is before `earliestDueAt`. */
  private timedRules: number;
  private earliestDueAt = 0;

  constructor(size: number) {
    this.dependencies = new Array<number>(size).fill(0);
    this.dueAt = new Array<number>(size).fill(0);
    this.timedRules = (1 << size) - 1;
  }

  /**
   * The rules that are due because of `changed` or the time. The caller must call `skipUntil` for each, if only with
   * `t`.
   */
  dueRules(t: number, changed: number): number {
    let due = 0;
    for (let remaining = changed & this.trackedDependencies; remaining !== 0; remaining &= remaining - 1)
      due |= this.dependents[lowestSetBit(remaining)] as number;
    if (t < this.earliestDueAt) return due;
    let earliestDueAt = NEVER;
    for (let remaining = this.timedRules; remaining !== 0; remaining &= remaining - 1) {
      const until = this.dueAt[lowestSetBit(remaining)] as number;
      if (until <= t) due |= remaining & -remaining;
      else if (until < earliestDueAt) earliestDueAt = until;
    }
    this.earliestDueAt = earliestDueAt;
    return due;
  }

  /** Skips a rule until one of `dependencies` changes or the time `until` comes. */
  skipUntil(rule: number, dependencies: number, until: number): void {
    const bit = 1 << rule;
    for (
      let remaining = dependencies ^ (this.dependencies[rule] as number);
      remaining !== 0;
      remaining &= remaining - 1
    ) {
      (this.dependents[lowestSetBit(remaining)] as number) ^= bit;
    }
    this.dependencies[rule] = dependencies;
    this.trackedDependencies |= dependencies;
    if (until === Infinity) {
      this.timedRules &= ~bit;
      return;
    }
    const second = until < NEVER ? Math.max(0, until) | 0 : NEVER;
    this.timedRules |= bit;
    this.dueAt[rule] = second;
    if (second < this.earliestDueAt) this.earliestDueAt = second;
  }
}
