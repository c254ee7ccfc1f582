import { TOPIC_COUNT } from "../../telemetry/views/topics.js";

/** A set of rules is held as the bits of one integer, and 30 is as many as V8 handles at full speed. */
export const AGENDA_SIZE = 30;
const NEVER = 2 ** 30;

/** The position of the lowest bit that is set. Loops over a set clear that bit with `bits &= bits - 1`. */
export const lowestIn = (bits: number): number => 31 - Math.clz32(bits & -bits);

/** Which of up to 30 rules are due to be evaluated, found without looking at each. At first all of them are. */
export class Agenda {
  /** By topic: the rules that a change in it wakes. */
  private readonly listeners = new Array<number>(TOPIC_COUNT).fill(0);
  /** By rule: its topics, and the whole second at which it wakes anyway. */
  private readonly topics: number[];
  private readonly until: number[];
  /** Every topic that any rule has listened to. */
  private heeded = 0;
  /** The rules that wake at some time, none of them before `soonest`. */
  private timed: number;
  private soonest = 0;

  constructor(size: number) {
    this.topics = new Array<number>(size).fill(0);
    this.until = new Array<number>(size).fill(0);
    this.timed = (1 << size) - 1;
  }

  /** The rules that `changed` or the time wakes. The caller must `rest` each of them again, if only until now. */
  due(t: number, changed: number): number {
    let due = 0;
    for (let left = changed & this.heeded; left !== 0; left &= left - 1)
      due |= this.listeners[lowestIn(left)] as number;
    if (t < this.soonest) return due;
    let soonest = NEVER;
    for (let left = this.timed; left !== 0; left &= left - 1) {
      const until = this.until[lowestIn(left)] as number;
      if (until <= t) due |= left & -left;
      else if (until < soonest) soonest = until;
    }
    this.soonest = soonest;
    return due;
  }

  /** Leaves a rule alone until one of `topics` changes or the time `until` comes. */
  rest(rule: number, topics: number, until: number): void {
    const bit = 1 << rule;
    for (let left = topics ^ (this.topics[rule] as number); left !== 0; left &= left - 1) {
      (this.listeners[lowestIn(left)] as number) ^= bit;
    }
    this.topics[rule] = topics;
    this.heeded |= topics;
    if (until === Infinity) {
      this.timed &= ~bit;
      return;
    }
    const second = until < NEVER ? Math.max(0, until) | 0 : NEVER;
    this.timed |= bit;
    this.until[rule] = second;
    if (second < this.soonest) this.soonest = second;
  }
}
