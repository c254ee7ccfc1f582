import { describe, expect, it, vi } from "vitest";
import { LiveClock } from "../../src/live/clock.js";
import { startTimeout } from "../../src/live/timeout.js";
import { Scheduler } from "../../src/sim/scheduler.js";
import { useFakeTime } from "../support/stall.js";

describe("the live clock", () => {
  function startClock() {
    const time = useFakeTime();
    const scheduler = new Scheduler();
    const clock = new LiveClock(scheduler, 120);
    scheduler.at(10, () => undefined);
    clock.start();
    return { time, scheduler, clock };
  }

  it("lets I/O in at the time when it comes, but not as late as a stall was long", async () => {
    const { time, scheduler, clock } = startClock();
    const times: number[] = [];
    for (const stall_ms of [125, 4875]) {
      time.stall(stall_ms);
      clock.post(() => times.push(scheduler.now));
    }
    await clock.advanceTo(600);
    expect(times).toEqual([15, 20]);
    expect(clock.lag.max_s).toBeCloseTo(590, -1);
  });

  it("does not race through a stall's time while it is slowed for a pod", () => {
    const { time, clock } = startClock();
    time.stall(5000);
    clock.slow();
    time.stall(1000);
    expect(clock.now()).toBe(21);
    expect(clock.lag.max_s).toBeCloseTo(590, -1);
  });

  it("keeps I/O in its order when a hold comes between", () => {
    const { time, scheduler, clock } = startClock();
    const delivered: string[] = [];
    time.stall(50);
    clock.post(() => delivered.push("first"));
    clock.hold();
    clock.post(() => delivered.push("second"));
    scheduler.runUntil(0);
    expect(delivered).toEqual(["first", "second"]);
    scheduler.runUntil(60);
    expect(delivered).toHaveLength(2);
  });
});

it("counts next to nothing of our own stall against a time limit", () => {
  const time = useFakeTime();
  const [onTimeout, onCancelled] = [vi.fn(), vi.fn()];
  startTimeout(10_000, onTimeout);
  const cancel = startTimeout(10_000, onCancelled);
  time.stall(3_600_000);
  time.pass(9500);
  expect(onTimeout).not.toHaveBeenCalled();
  cancel();
  time.pass(600);
  expect([onTimeout.mock.calls.length, onCancelled.mock.calls.length]).toEqual([1, 0]);
});
