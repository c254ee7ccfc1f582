import { existsSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { beforeEach, expect, it } from "vitest";
import { identifyProcess } from "../../../src/live/process-identity.js";
import { openJetStreamManager } from "../../../src/live/nats/streams.js";
import { findFreePort } from "../../../src/live/child-processes.js";
import { InputError, RunError } from "../../../src/protocol/errors.js";
import { describeWithNats } from "../../support/nats.js";
import { AGENT, heartbeat } from "../../support/broker-rig.js";
import { isolate, readNotes, connectOutsider, startRig, startServer } from "./support.js";

const findLeftover = (kind: string) => JSON.parse(readNotes(kind)[0]!).leftover;

describeWithNats("a server that the run starts", () => {
  beforeEach(() => void isolate());

  it("listens on the chosen loopback port, and leaves nothing behind", async () => {
    const port = await findFreePort();
    const { broker } = await startRig({ nats: " Local ", port });
    expect(broker).toMatchObject({ url: `nats://127.0.0.1:${port}`, prefix: "", subjectRoot: "genbrain.agents" });
    expect(broker.description).toMatch(new RegExp(`^nats-server 2\\.\\S+ on 127.0.0.1:${port}$`));
    const [{ pid }, { path }] = [findLeftover("process"), findLeftover("folder")];
    await Promise.all([broker.close(), broker.close()]);
    expect([identifyProcess(pid), existsSync(path), readNotes()]).toEqual([undefined, false, []]);
  });

  it("is said to have gone, and not to lack JetStream, if it dies before its first answer", async () => {
    const { url, stop } = await startServer();
    const { client } = await connectOutsider(url);
    const { pid } = findLeftover("process");
    process.kill(pid, "SIGSTOP");
    const asked = expect(openJetStreamManager(client, "here")).rejects.toThrow("The NATS server at here went away");
    process.kill(pid, "SIGKILL");
    await asked;
    await stop();
  });

  it("does not take another server on that port for its own", async () => {
    const { url } = await startServer();
    const before = readNotes();
    await expect(startRig({ nats: "local", port: Number(new URL(url).port) })).rejects.toThrow(
      /is in use.*--nats-port/,
    );
    expect(await (await connectOutsider(url)).streams()).toEqual([]);
    expect(readNotes()).toEqual(before);
  });

  it("ends the run when it dies, and then nothing hangs or throws", async () => {
    const rig = await startRig({ nats: "local" });
    const { receipt } = await rig.take();
    const useEverything = () => {
      rig.pull();
      rig.inboxes.renew(receipt);
      rig.inboxes.ack(receipt);
      rig.inboxes.send(AGENT, {});
      rig.store.put("key", {});
      rig.bus.sendTelemetry(heartbeat(0));
      return rig.broker.settle();
    };
    rig.start();
    process.kill(findLeftover("process").pid, "SIGKILL");
    await useEverything();
    await expect(rig.clock.advanceTo(1e9)).rejects.toThrow(RunError);
    expect(() => rig.clock.check()).toThrow(/connection was lost/);
    await useEverything();
    await rig.close();
    expect(readNotes()).toEqual([]);
  });

  it("is waited for when it stalls with a task due", async () => {
    const rig = await startRig({ nats: "local" });
    rig.inboxes.send(AGENT, {});
    await rig.pass(0);
    const { pid } = findLeftover("process");
    process.kill(pid, "SIGSTOP");
    rig.pull();
    const copies = rig.pass(0).then(rig.copies);
    await sleep(2200);
    process.kill(pid, "SIGCONT");
    expect(await copies).toEqual(["1#1"]);
  });

  it("ends the run when it freezes", async () => {
    const rig = await startRig({ nats: "local" });
    const { pid } = findLeftover("process");
    process.kill(pid, "SIGSTOP");
    try {
      await expect(rig.clock.advanceTo(1)).rejects.toThrow(/connection was lost/);
      rig.inboxes.send(AGENT, {});
      await rig.broker.settle();
    } finally {
      process.kill(pid, "SIGCONT");
    }
  });
});

describeWithNats("someone else's server", () => {
  beforeEach(() => void isolate());

  it("keeps its own fleet untouched by two runs at once, and nothing of theirs", async () => {
    const { url } = await startServer();
    const { client, manager, streams } = await connectOutsider(url);
    await manager.streams.add({ name: "AGENT_INBOX_CTO", subjects: ["genbrain.>"] });
    await manager.consumers.add("AGENT_INBOX_CTO", { durable_name: "cto-durable-v1", ack_policy: "explicit" as never });
    await client.jetstream({ timeout: 60_000 }).publish("genbrain.inbox.cto", "real work");
    const theirs = async () => {
      const { config, state } = await manager.streams.info("AGENT_INBOX_CTO");
      const consumer = await manager.consumers.info("AGENT_INBOX_CTO", "cto-durable-v1");
      return [config, state, consumer.config, consumer.delivered, consumer.num_pending];
    };
    const before = await theirs();

    const rigs = await Promise.all([startRig({ nats: url }), startRig({ nats: new URL(url) })]);
    for (const [index, rig] of rigs.entries()) {
      rig.store.put("key", { index });
      rig.bus.sendTelemetry(heartbeat(index));
      rig.bus.send("control", AGENT, { action: "restart" });
      await rig.update({ ack_wait_s: 60 });
    }
    for (const [index, rig] of rigs.entries()) {
      expect(await rig.take({ index })).toMatchObject({ body: { index }, sequence: 1 });
      expect(await rig.get("key")).toEqual({ index });
      expect(rig.broker.ignoredMessages()).toBe(0);
    }
    await Promise.all(rigs.map((rig) => rig.close()));
    expect(await streams()).toEqual(["AGENT_INBOX_CTO"]);
    expect(await theirs()).toEqual(before);
    expect(readNotes("nats")).toEqual([]);
  });

  it.each([
    { name: "DRILL_AGENT_INBOX_BACKEND-2", subjects: ["theirs"] },
    { name: "KV_DRILL_AGENT_STATE", subjects: ["$KV.DRILL_AGENT_STATE.>"] },
    { name: "AUDIT", subjects: ["drill.*.agents.>"] },
  ])("refuses a prefix that $name uses, and changes nothing", async (stream) => {
    const { url } = await startServer();
    const { manager, streams } = await connectOutsider(url);
    await manager.streams.add(stream);
    await expect(startRig({ nats: url, prefix: "drill" })).rejects.toThrow(/prefix drill is in use/);
    expect([await streams(), readNotes("nats")]).toEqual([[stream.name], []]);
  });

  it("gives a chosen prefix to one of two runs that want it", async () => {
    const options = { nats: (await startServer()).url, prefix: "team.drill." };
    const results = await Promise.allSettled([startRig(options), startRig(options)]);
    const [winner, ...others] = results.flatMap((result) => (result.status === "fulfilled" ? [result.value] : []));
    expect(others).toEqual([]);
    expect(winner!.broker.subjectRoot).toBe("team.drill.genbrain.agents");
    expect(await winner!.take()).toMatchObject({ sequence: 1 });
  });

  it.each(["", "a b", "a.>", "*", "$JS", "_INBOX", "genbrain", "genbrain.x", "x".repeat(65)])(
    "cannot have the prefix %j",
    (prefix) => expect(startRig({ nats: "local", prefix })).rejects.toThrow(InputError),
  );

  it("stays noted for `clean` when it goes away mid-run", async () => {
    const { url, stop } = await startServer();
    const rig = await startRig({ nats: url });
    await stop();
    await expect(rig.info()).rejects.toThrow(/fleet-chaos clean/);
    await rig.close();
    expect(readNotes("nats")).toHaveLength(1);
  });

  it("is named when it is not there, or has no JetStream", async () => {
    const port = await findFreePort();
    await expect(startRig({ nats: `127.0.0.1:${port}` })).rejects.toThrow(
      `Cannot connect to NATS at 127.0.0.1:${port}`,
    );
    await expect(startRig({ nats: (await startServer(["--jetstream=false"])).url })).rejects.toThrow(
      /Cannot use JetStream/,
    );
  });
});
