import { setTimeout as sleep } from "node:timers/promises";
import { beforeEach, describe, expect, it } from "vitest";
import { describeWithNats } from "../../support/nats.js";
import { AGENT } from "../../support/broker-rig.js";
import { isolate, connectOutsider, startRig } from "./support.js";

const LOCAL = { nats: "local" };

// A stall makes real deadlines pass. So a running clock is at speed 1, or the test only asks that none passes early.
describe("JetStream's deadlines", () =>
  describeWithNats("on nats-server", () => {
    beforeEach(() => void isolate());

    it("are simulated seconds divided by the speed", async () => {
      const rig = await startRig(LOCAL, { ack_wait_s: 30 }, 120);
      const { manager } = await connectOutsider(rig.broker.url);
      expect((await manager.consumers.info("AGENT_INBOX_CTO", "cto-durable-v1")).config.ack_wait).toBe(250e6);
    });

    it("pass by the server's own timer, and not early, while the clock is at speed", async () => {
      const rig = await startRig(LOCAL, { ack_wait_s: 30 }, 120);
      rig.start();
      const since_ms = performance.now();
      rig.inboxes.send(AGENT, {});
      rig.pull();
      rig.pull();
      await expect.poll(() => rig.pass(0).then(rig.copies), { interval: 10 }).toEqual(["1#1", "1#2"]);
      expect(performance.now() - since_ms).toBeGreaterThan(240);
    });

    it("are renewed on the server at speed, parked by a hold, and given back after it", async () => {
      const rig = await startRig(LOCAL, { ack_wait_s: 1800 }, 1);
      const { client } = await connectOutsider(rig.broker.url);
      const acks: string[][] = [];
      client.subscribe("$JS.ACK.>", { callback: (_, message) => void acks.push([message.subject, message.string()]) });
      await client.flush();
      rig.start();
      const { receipt } = await rig.take();
      rig.inboxes.renew(receipt);
      const release = rig.clock.hold();
      await rig.broker.settle();
      release();
      const nakFor = (delay: RegExp) => [receipt, expect.stringMatching(delay)];
      await expect.poll(() => acks.at(-1)).toEqual(nakFor(/^-NAK {"delay":1[78]\d{11}}$/));
      expect(acks.slice(0, 2)).toEqual([[receipt, "+WPI"], nakFor(/^-NAK {"delay":31536\d{12}}$/)]);
    });

    it("stand still under the hold that a clock starts with", async () => {
      const rig = await startRig(LOCAL, { ack_wait_s: 30 }, 120);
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
      const rig = await startRig(LOCAL, settings, 1);
      await rig.take();
      for (let pull = 0; pull <= before; pull++) rig.pull();
      await rig.pass(15);
      rig.start();
      await rig.pass(0.1);
      const release = rig.clock.hold();
      await rig.broker.settle();
      rig.scheduler.runUntil(due_s - 0.5);
      release();
      await rig.pass(0.6);
      expect(rig.deliveries).toHaveLength(before + 2);
      expect(rig.deliveries.at(-1)!.t).toBeGreaterThan(due_s - 0.1);
      expect(rig.deliveries.at(-1)!.t).toBeLessThan(due_s + 15);
    });

    it("pass in simulated time while the clock is slowed", async () => {
      const rig = await startRig(LOCAL, { ack_wait_s: 30 }, 120);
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
      const rig = await startRig(LOCAL, { ack_wait_s: 30, max_deliver: 1 }, 1);
      const cancel = rig.pull();
      rig.inboxes.send(AGENT, {});
      await rig.broker.settle();
      cancel();
      rig.start({ skipping: true });
      await rig.pass(70);
      expect(rig.copies()).toEqual([]);
      rig.pull();
      rig.pull();
      await rig.pass(5);
      expect([rig.copies(), rig.exhausted]).toEqual([["1#1"], []]);
      await rig.pass(50);
      expect(rig.exhausted).toEqual([[AGENT, 1]]);
    });
  }));
