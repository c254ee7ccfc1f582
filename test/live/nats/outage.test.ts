import { execFileSync, spawnSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { connect } from "nats";
import { expect, it, onTestFinished } from "vitest";
import { RunError } from "../../../src/protocol/errors.js";
import { isAlive } from "../../support/leftovers.js";
import { describeWithNats } from "../../support/nats.js";
import { itWithPython } from "../../support/python.js";
import { AGENT, heartbeat } from "../../support/broker-rig.js";
import { isolate, readNotes, connectOutsider, startRig, startServer } from "./support.js";

const pids = () => readNotes("process").map((note) => JSON.parse(note).leftover.pid as number);

async function startInOutage() {
  isolate();
  const rig = await startRig({ nats: "local" });
  const [first] = pids();
  rig.start();
  rig.server.stop();
  await rig.pass(1);
  return { rig, first: first! };
}

describeWithNats("an outage of our own server", () => {
  it("ends its process, and starts another in no simulated time", async () => {
    const { rig, first } = await startInOutage();
    expect([isAlive(first), pids()]).toEqual([false, []]);
    const times: number[] = [];
    rig.scheduler.after(1, () => {
      times.push(rig.scheduler.now);
      rig.server.start(() => times.push(rig.scheduler.now));
    });
    await rig.pass(2);
    expect(times).toEqual([times[0], times[0]]);
    expect(pids().map(isAlive)).toEqual([true]);
  });

  it("keeps its process through a blip", async () => {
    isolate();
    const rig = await startRig({ nats: "local" });
    const before = pids();
    rig.start();
    rig.server.stop({ keepsRunning: true });
    await rig.pass(1);
    expect([rig.server.up, before.map(isAlive)]).toEqual([false, [true]]);
    await rig.comeBack();
    expect([rig.server.up, pids()]).toEqual([true, before]);
  });

  it.each(["empty", "out of date"])("repeats no finished task if it left a consumer's state %s", async (damage) => {
    isolate();
    const rig = await startRig({ nats: "local" });
    const [store] = readNotes("folder").map((note) => JSON.parse(note).leftover.path as string);
    const stateFile = join(store!, "jetstream/$G/streams/AGENT_INBOX_CTO/obs/cto-durable-v1/o.dat");
    const outage = async (meanwhile: () => void) => {
      rig.server.stop();
      await rig.pass(1);
      meanwhile();
      await rig.comeBack();
    };
    const [finished, held] = [await rig.take(), await rig.take()];
    rig.pull();
    await rig.pass(40);
    rig.pull();
    await rig.pass(0);
    let earlier = Buffer.alloc(0);
    await outage(() => (earlier = readFileSync(stateFile)));
    rig.inboxes.ack(finished.receipt);
    rig.inboxes.send(AGENT, {});

    await outage(() => writeFileSync(stateFile, damage === "empty" ? "" : earlier));
    expect(await rig.info()).toMatchObject({ num_pending: 1, num_ack_pending: 1, num_redelivered: 1 });
    rig.pull();
    rig.pull();
    await rig.pass(29);
    expect(rig.copies()).toEqual(["1#1", "2#1", "1#2", "2#2", "3#1", "2#3"]);
    rig.inboxes.ack(held.receipt);
    expect(await rig.info()).toMatchObject({ num_pending: 0, num_ack_pending: 1, num_redelivered: 0 });
  });

  it("still takes the new process's death for a failure", async () => {
    const { rig } = await startInOutage();
    await rig.comeBack();
    process.kill(pids()[0]!, "SIGKILL");
    await expect(rig.pass(3600)).rejects.toThrow(/the connection was lost/);
  });

  itWithPython("refuses connections meanwhile, and keeps its port from being handed to another program", async () => {
    const { rig } = await startInOutage();
    // Node cannot bind as strictly as the system does when it picks a free port.
    const bind = `import socket; socket.socket().bind(("127.0.0.1", ${new URL(rig.broker.url).port}))`;
    expect(spawnSync("python3", ["-c", bind], { encoding: "utf8" }).stderr).toMatch(/already in use/);
    await expect(connectOutsider(rig.broker.url)).rejects.toThrow("CONNECTION_REFUSED");
  });

  it("fails, and never connects, if something else has taken the port", async () => {
    const { rig } = await startInOutage();
    let connections = 0;
    const squatter = createServer(() => connections++).listen(Number(new URL(rig.broker.url).port), "127.0.0.1");
    onTestFinished(() => void squatter.close());
    await once(squatter, "listening");
    const error: unknown = await rig.comeBack().catch((thrown: unknown) => thrown);
    expect(error).toBeInstanceOf(RunError);
    expect(String(error)).toMatch(/did not come back.*in use/);
    expect(connections).toBe(0);
  });

  it.each(["away", "starting"])("leaves nothing when the run ends while it is %s", async (state) => {
    const { rig } = await startInOutage();
    if (state === "starting") {
      rig.server.start(() => undefined);
      await expect.poll(pids, { interval: 1 }).toHaveLength(1);
    }
    const running = pids();
    await rig.close();
    expect([readNotes(), running.filter(isAlive)]).toEqual([[], []]);
  });

  it("holds the clock for an external watchdog to reconnect", async () => {
    isolate();
    const rig = await startRig({ nats: "local" });
    const watchdog = await connect({ servers: rig.broker.url, reconnectTimeWait: 300, maxReconnectAttempts: -1 });
    onTestFinished(() => watchdog.close());
    const received: unknown[] = [];
    watchdog.subscribe("genbrain.agents.>", { callback: (_, message) => void received.push(message.json()) });
    await rig.broker.waitForSubscriber(AbortSignal.timeout(60_000));
    rig.server.stop();
    await rig.pass(60);
    await rig.comeBack();
    rig.bus.sendTelemetry(heartbeat(60));
    await expect.poll(() => received).toEqual([heartbeat(60)]);
  });
});

describeWithNats("an outage of someone else's server", () => {
  it("leaves it up, and cuts only the run's use of it", async () => {
    isolate();
    const { url, pid } = await startServer();
    const { client, streams } = await connectOutsider(url);
    const rig = await startRig({ nats: url, prefix: "drill" });
    const received: unknown[] = [];
    rig.bus.onMessage(({ body }) => received.push(body));
    const control = async (action: string) => {
      client.publish(`drill.genbrain.agents.${AGENT}.control`, JSON.stringify({ action }));
      await client.flush();
    };
    rig.server.stop();
    await rig.pass(1);
    await control("restart");
    expect(await streams()).toHaveLength(4);
    await rig.pass(60);
    await rig.comeBack();
    await control("nudge");
    await expect.poll(() => rig.pass(1).then(() => received)).toEqual([{ action: "nudge" }]);

    rig.server.stop();
    await rig.close();
    expect([isAlive(pid), await streams()]).toEqual([true, []]);
  });

  it("loses a message that was sent during the outage, however late we read it", async () => {
    isolate();
    const { url } = await startServer();
    const rig = await startRig({ nats: url, prefix: "drill" });
    const received: unknown[] = [];
    rig.bus.onMessage(({ body }) => received.push(body));
    rig.server.stop();
    await rig.pass(1);
    // This process reads nothing while it waits for the other, as on a busy machine.
    const publish = `const client = await (await import("nats")).connect({ servers: process.argv[1] });
      client.publish(process.argv[2], '{"action":"restart"}');
      await client.drain();`;
    execFileSync(process.execPath, [
      "--input-type=module",
      "-e",
      publish,
      url,
      `drill.genbrain.agents.${AGENT}.control`,
    ]);
    await rig.comeBack();
    rig.bus.send("control", AGENT, { action: "nudge" });
    await rig.pass(1);
    expect(received).toEqual([{ action: "nudge" }]);
  });

  it("loses a message that was read during the outage, however far the run lags behind its clock", async () => {
    isolate();
    const { url } = await startServer();
    const { client } = await connectOutsider(url);
    const rig = await startRig({ nats: url, prefix: "drill" });
    const received: unknown[] = [];
    rig.bus.onMessage(({ body }) => received.push(body));
    rig.start();
    rig.server.stop();
    await rig.pass(1);
    // The second is for no agent, and so is counted as soon as both have been read.
    for (const agent of [AGENT, "nobody"]) client.publish(`drill.genbrain.agents.${agent}.control`, "{}");
    await expect.poll(rig.broker.ignoredMessages).toBe(1);
    const readBy_s = rig.clock.now();
    await rig.comeBack();
    await rig.pass(readBy_s);
    expect(received).toEqual([]);
  });

  it("still takes its death for a failure", async () => {
    isolate();
    const { url, stop } = await startServer();
    const rig = await startRig({ nats: url });
    rig.start();
    rig.server.stop();
    await rig.pass(1);
    await stop();
    await expect(rig.pass(3600)).rejects.toThrow(/the connection was lost/);
  });
});
