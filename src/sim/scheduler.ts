import TinyQueue from "tinyqueue";

export class Timer {
  constructor(
    readonly time: number,
    readonly sequence: number,
    public action: (() => void) | undefined,
  ) {}

  cancel(): void {
    this.action = undefined;
  }
}

function byTimeThenSequence(a: Timer, b: Timer): number {
  return a.time < b.time ? -1 : a.time > b.time ? 1 : a.sequence - b.sequence;
}

/** Simulated time, in seconds. All simulated code runs inside its timers, by time and then by order of creation. */
export class Scheduler {
  private readonly timers = new TinyQueue<Timer>([], byTimeThenSequence);
  private created = 0;

  constructor(public now = 0) {}

  /** A time that has passed means now. */
  at(time: number, action: () => void): Timer {
    const timer = new Timer(time > this.now ? time : this.now, this.created++, action);
    this.timers.push(timer);
    return timer;
  }

  after(delay_s: number, action: () => void): Timer {
    return this.at(this.now + delay_s, action);
  }

  get nextTime(): number {
    return this.timers.peek()?.time ?? Infinity;
  }

  runUntil(time: number): void {
    for (let timer = this.timers.peek(); timer !== undefined && timer.time <= time; timer = this.timers.peek()) {
      this.timers.pop();
      this.now = timer.time;
      timer.action?.();
    }
    if (time > this.now) this.now = time;
  }
}
