import { setTimeout as sleep } from "node:timers/promises";
import { beforeEach, describe, expect, it } from "vitest";
import { describeWithNats } from "../../support/nats.js";
import { AGENT } from "../broker-rig.js";
import { isolate, outsider, run } from "./support.js";

const LOCAL = { nats: "local" };

// Real deadlines are what is tested, and a machine that stalls for long enough misses one.
describe("JetStream's deadlines", { retry: 2 }, () =>
  describeWithNats("on nats-server", () => {
    beforeEach(() => void isolate());

    it("are simulated seconds divided by the speed", async () => {
      const rig = await run(LOCAL, { ack_wait_s: 30 }, 120);
      const { manager } = await outsider(rig.broker.url);
      expect((await manager.consumers.info("AGENT_INBOX_CTO", "cto-durable-v1")).config.ack_wait).toBe(250e6);
    });

    it("stand still under the hold that a clock starts with", async () => {
      const rig = await run(LOCAL, { ack_wait_s: 30 }, 120);
      await rig.take();
      rig.pull();
      await sleep(600);
      await rig.pass(29);
      expect(rig.copies()).toEqual(["1#1"]);
      await rig.pass(2);
      expect(rig.deliveries[1]).toMatchObject({ count: 2, t: 30 });
    });

    it.each([
      { settings: { ack_wait_s: 60 }, before: 0, due_s: 60 },
      { settings: { backoff_s: [10, 60] }, before: 1, due_s: 70 },
    ])("go on from where a hold stopped them, with $settings", async ({ settings, before, due_s }) => {
      const rig = await run(LOCAL, settings, 120);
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

    it("pass in simulated time while the clock is slowed", async () => {
      const rig = await run(LOCAL, { ack_wait_s: 30 }, 120);
      await rig.take();
      await rig.pass(29.4);
      await rig.take();
      rig.pull();
      rig.pull();
      rig.clock.slow();
      rig.start();
      await rig.pass(1);
      expect(rig.copies()).toEqual(["1#1", "2#1", "1#2"]);
      expect(rig.deliveries[2]!.t).toBeGreaterThanOrEqual(30);
    });

    it("keep a task whose pull was cancelled as it arrived, at no cost", async () => {
      const rig = await run(LOCAL, { ack_wait_s: 30, max_deliver: 1 }, 120);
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
  }),
);
