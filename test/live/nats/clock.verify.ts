// At speed 120 a stall of a tenth of a second misses these deadlines.
import { setTimeout as sleep } from "node:timers/promises";
import { beforeEach, expect, it } from "vitest";
import { describeWithNats } from "../../support/nats.js";
import { AGENT } from "../../support/broker-rig.js";
import { isolate, startRig } from "./support.js";

const LOCAL = { nats: "local" };

describeWithNats("JetStream's deadlines at speed 120", () => {
  beforeEach(() => void isolate());

  it.each([
    { settings: { ack_wait_s: 60 }, before: 0, due_s: 60 },
    { settings: { backoff_s: [10, 60] }, before: 1, due_s: 70 },
  ])("go on from where a hold stopped them, with $settings", async ({ settings, before, due_s }) => {
    const rig = await startRig(LOCAL, settings, 120);
    await rig.take();
    for (let pull = 0; pull <= before; pull++) rig.pull();
    await rig.pass(15);
    rig.start();
    await rig.pass(20);
    const release = rig.clock.hold();
    await sleep(700);
    release();
    await rig.pass(due_s + 30 - rig.scheduler.now);
    expect(rig.deliveries).toHaveLength(before + 2);
    expect(rig.deliveries.at(-1)!.t).toBeGreaterThan(due_s - 2);
    expect(rig.deliveries.at(-1)!.t).toBeLessThan(due_s + 15);
  });

  it("keep a task whose pull was cancelled as it arrived, at no cost", async () => {
    const rig = await startRig(LOCAL, { ack_wait_s: 30, max_deliver: 1 }, 120);
    const cancel = rig.pull();
    rig.inboxes.send(AGENT, {});
    await rig.broker.settle();
    cancel();
    rig.start();
    await rig.pass(70);
    expect(rig.copies()).toEqual([]);
    rig.pull();
    rig.pull();
    await rig.pass(5);
    expect([rig.copies(), rig.exhausted]).toEqual([["1#1"], []]);
    await rig.pass(50);
    expect(rig.exhausted).toEqual([[AGENT, 1]]);
  });
});
