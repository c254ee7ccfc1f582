import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { beforeEach, expect, it } from "vitest";
import type { BusMessage } from "../../../src/sim/broker-and-cluster-interfaces.js";
import { describeWithNats } from "../../support/nats.js";
import { AGENT, heartbeat } from "../../support/broker-rig.js";
import { isolate, connectOutsider, startRig, startServer } from "./support.js";

async function startWithOutsider() {
  const rig = await startRig({ nats: "local" });
  const messages: BusMessage[] = [];
  rig.bus.onMessage((message) => messages.push(message));
  const other = await connectOutsider(rig.broker.url);
  /** Once our own message has been echoed, every message that the other client sent before it has arrived too. */
  const outsideMessages = async () => {
    await other.client.flush();
    rig.bus.send("control", "backend-2", { action: "nudge" });
    await rig.pass(0);
    return messages.filter(({ own }) => !own);
  };
  return { rig, outsideMessages, ...other };
}

describeWithNats("other clients", () => {
  beforeEach(() => void isolate());

  it("see the published names, and no mark on a message", async () => {
    const { rig, client, streams } = await startWithOutsider();
    const seen: unknown[] = [];
    client.subscribe("genbrain.agents.>", { callback: (_, m) => seen.push([m.subject, m.json(), m.headers, m.reply]) });
    await client.flush();
    await rig.take();
    rig.bus.sendTelemetry(heartbeat(0));
    rig.bus.send("control", AGENT, { action: "nudge" });
    await expect
      .poll(() => seen)
      .toEqual([
        ["genbrain.agents.cto.heartbeat", heartbeat(0), undefined, ""],
        ["genbrain.agents.cto.control", { action: "nudge" }, undefined, ""],
      ]);
    expect(await streams()).toEqual([
      "AGENT_INBOX_BACKEND-2",
      "AGENT_INBOX_CTO",
      "AGENT_STATE_STANDBY",
      "KV_AGENT_STATE",
    ]);
  });

  it("can send alarms and control messages, and a bad one has no body", async () => {
    const { client, outsideMessages } = await startWithOutsider();
    client.publish("genbrain.agents.cto.control", '{"action":"restart"}');
    const bad = ["", "restart", JSON.stringify("x".repeat(40_000)), "[".repeat(9000) + "]".repeat(9000)];
    for (const text of bad) client.publish("genbrain.agents.cto.alarm", text);
    client.publish("genbrain.agents.nobody.control", '{"action":"restart"}');
    expect(await outsideMessages()).toEqual([
      { topic: "control", agent: AGENT, body: { action: "restart" }, own: false },
      ...bad.map(() => ({ topic: "alarm", agent: AGENT, body: undefined, own: false })),
    ]);
  });

  it("cannot flood a run, nor crowd out control messages with alarms", async () => {
    const { rig, client, outsideMessages } = await startWithOutsider();
    for (let count = 0; count < 20_000; count++) client.publish("genbrain.agents.cto.alarm", "{}");
    client.publish("genbrain.agents.cto.control", "{}");
    const messages = await outsideMessages();
    expect(messages.length).toBeGreaterThan(1000);
    expect(messages.length).toBeLessThan(10_000);
    expect(messages.at(-1)!.topic).toBe("control");
    expect(rig.broker.ignoredMessages()).toBe(20_001 - messages.length);
  });

  it("cannot forge or replay telemetry", async () => {
    const { rig, client, outsideMessages } = await startWithOutsider();
    const events: unknown[] = [];
    rig.bus.onTelemetry((event) => events.push(event));
    for (const t of [0, 10]) client.publish("genbrain.agents.cto.heartbeat", JSON.stringify(heartbeat(t)));
    rig.bus.sendTelemetry(heartbeat(0));
    await outsideMessages();
    expect(events).toEqual([heartbeat(0)]);
  });

  it("are noticed when they change a consumer, before anyone asks", async () => {
    const { rig, manager } = await startWithOutsider();
    const changes: string[] = [];
    rig.inboxes.onOutsideChange((agent) => changes.push(agent));
    await manager.consumers.update("AGENT_INBOX_CTO", "cto-durable-v1", { ack_wait: 15e9 });
    await expect.poll(() => rig.pass(0).then(() => changes)).toEqual([AGENT]);
    expect(rig.inboxes.settings(AGENT).ack_wait_s).toBe(15 * 120);
    expect(await rig.info()).toMatchObject({ ack_wait_s: 1800 });
    expect(changes).toEqual([AGENT]);
  });

  it("are noticed when the server obeys their request only after we have looked", async () => {
    // The run sees one request, which changes nothing. A second, which it may not subscribe to, simulates a late
    // effect.
    const [seen, unseen] = ["CREATE", "DURABLE.CREATE"].map((verb) => `$JS.API.CONSUMER.${verb}`);
    const users = [{ user: "run", password: "run", permissions: { subscribe: { deny: [`${unseen}.>`] } } }];
    const config = join(isolate(), "server.conf");
    writeFileSync(
      config,
      JSON.stringify({ authorization: { users: [...users, { user: "other", password: "other" }] } }, null, 1),
    );
    const { url } = await startServer(["--config", config]);
    const rig = await startRig({ nats: url.replace("//", "//run:run@"), prefix: "drill" });
    const changes: string[] = [];
    rig.inboxes.onOutsideChange((agent) => changes.push(agent));
    const { client, manager } = await connectOutsider(url, { user: "other", pass: "other" });
    const [stream_name, durable] = ["DRILL_AGENT_INBOX_CTO", "cto-durable-v1"];
    const before = await manager.consumers.info(stream_name, durable);
    const request = (verb: string, change = {}) =>
      client.request(
        `${verb}.${stream_name}.${durable}`,
        JSON.stringify({ stream_name, config: { ...before.config, ...change } }),
        { timeout: 60_000 },
      );

    const infoRequests = client.subscribe("$JS.API.CONSUMER.INFO.>");
    await request(seen!);
    await expect.poll(() => infoRequests.getReceived(), { interval: 5 }).toBeGreaterThan(0);
    await rig.broker.settle();
    await request(unseen!, { ack_wait: 15e9 });
    await expect.poll(() => rig.pass(0).then(() => changes)).toEqual([AGENT]);
  });

  it("can put anything in an inbox, or purge it, and the run goes on", async () => {
    const { rig, client, manager } = await startWithOutsider();
    await client.jetstream({ timeout: 60_000 }).publish("genbrain.inbox.cto", "not JSON");
    rig.pull();
    await expect.poll(() => rig.pass(0).then(() => rig.deliveries)).toMatchObject([{ body: undefined }]);
    rig.inboxes.send(AGENT, {});
    await rig.pass(0);
    await manager.streams.purge("AGENT_INBOX_CTO");
    rig.pull();
    await rig.pass(0);
    expect(rig.copies()).toEqual(["1#1"]);
  });

  it("end the run if they delete a consumer", async () => {
    const { rig, manager } = await startWithOutsider();
    await manager.consumers.delete("AGENT_INBOX_CTO", "cto-durable-v1");
    await expect(rig.info()).rejects.toThrow(/cannot go on .*consumer not found/);
  });

  it.each(["our own", "someone else's"])("are waited for on %s server, until one takes telemetry", async (whose) => {
    const { broker } = await startRig({ nats: whose === "our own" ? "local" : (await startServer()).url });
    const { client } = await connectOutsider(broker.url);
    client.subscribe(`${broker.subjectRoot}.*.alarm`);
    if (whose !== "our own") client.subscribe(">");
    await client.flush();
    await expect(broker.waitForSubscriber(AbortSignal.timeout(300))).rejects.toThrow(/aborted/);
    const waiting = broker.waitForSubscriber(AbortSignal.timeout(60_000));
    await sleep(20);
    const subscription = client.subscribe(`${broker.subjectRoot}.*.status`);
    await waiting;
    expect(subscription.getReceived()).toBe(0);
  });
});
