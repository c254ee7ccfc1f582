import { DEPENDENCY_COUNT } from "../../telemetry/views/dependencies.js";

/** A set of rules is held as the bits of one integer, and 30 is as many as V8 handles at full speed. */
export const MAX_TRACKED_RULES = 30;
const NEVER = 2 ** 30;

/** The position of the lowest bit that is set. Loops over a set clear that bit with `bits &= bits - 1`. */
export const lowestSetBit = (bits: number): number => 31 - Math.clz32(bits & -bits);

/** Which of up to 30 rules are due to be evaluated, found without looking at each. At first all of them are. */
export class DependencyTracker {
  /** By topic: the rules that a change in it wakes. */
  private readonly dependents = new Array<number>(DEPENDENCY_COUNT).fill(0);
  /** By rule: its topics, and the whole second at which it wakes anyway. */
  private readonly dependencies: number[];
  private readonly dueAt: number[];
  /** Every topic that any rule has listened to. */
  private trackedDependencies = 0;
  /** The rules that wake at some time, none of them before `soonest`. */
  private timedRules: number;
  private earliestDueAt = 0;

  constructor(size: number) {
    this.dependencies = new Array<number>(size).fill(0);
    this.dueAt = new Array<number>(size).fill(0);
    this.timedRules = (1 << size) - 1;
  }

  /** The rules that `changed` or the time wakes. The caller must `rest` each of them again, if only until now. */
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

  /** Leaves a rule alone until one of `topics` changes or the time `until` comes. */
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
