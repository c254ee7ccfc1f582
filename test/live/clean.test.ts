import { existsSync, mkdirSync, readdirSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { beforeEach, describe, expect, it, onTestFinished, vi } from "vitest";
import { clean } from "../../src/live/clean.js";
import { makeTempFolder, notesFolder, stateFolder } from "../../src/live/leftovers.js";
import { identifyProcess, thisMachine } from "../../src/live/process-identity.js";
import { startProgram } from "../../src/live/child-processes.js";
import { describeWithNats } from "../support/nats.js";
import { startChild } from "./child.js";
import { isolate, readNotes, connectOutsider, startRig, startServer } from "./nats/support.js";

let folder: string;
beforeEach(() => void (folder = isolate()));

/** Its owner had the pid that this process has now. */
function noteOfDeadRun(leftover: object, fields = {}) {
  const note = { version: 1, machine: thisMachine(), owner: { pid: process.pid, started: "earlier" }, leftover };
  writeFileSync(join(notesFolder(), `${readNotes().length}.json`), JSON.stringify({ ...note, ...fields }));
}

function idleProgram() {
  const program = startProgram("sleep", ["600"]);
  onTestFinished(program.stop);
  return identifyProcess(program.pid)!;
}

describe("the state folder", () => {
  it("is private, and under XDG_STATE_HOME unless it is named", () => {
    vi.stubEnv("FLEET_CHAOS_HOME", undefined);
    vi.stubEnv("XDG_STATE_HOME", folder);
    expect(stateFolder()).toBe(join(folder, "fleet-chaos"));
    expect(statSync(stateFolder()).mode & 0o777).toBe(0o700);
  });

  it("says what to set when it cannot be made", () => {
    writeFileSync(join(folder, "file"), "");
    vi.stubEnv("FLEET_CHAOS_HOME", join(folder, "file", "state"));
    expect(() => makeTempFolder("test")).toThrow(/Set FLEET_CHAOS_HOME/);
  });
});

describe("clean", () => {
  it("leaves the things of a run that is still going", async () => {
    const { pid } = idleProgram();
    const temporary = makeTempFolder("test");
    expect(await clean()).toEqual({ removed: [], failed: [] });
    expect([identifyProcess(pid)?.pid, existsSync(temporary.path)]).toEqual([pid, true]);
    temporary.remove();
    expect([existsSync(temporary.path), readNotes("folder")]).toEqual([false, []]);
  });

  it("leaves a process that only has a noted pid, and whatever another machine noted", async () => {
    const program = idleProgram();
    noteOfDeadRun({ kind: "process", name: "sleep", pid: program.pid, started: "earlier" });
    noteOfDeadRun({ kind: "process", name: "sleep", ...program }, { machine: "another" });
    expect(await clean()).toEqual({ removed: [], failed: [] });
    expect(identifyProcess(program.pid)).toEqual(program);
    expect(readNotes()).toHaveLength(2);
  });

  it("keeps a note that it cannot act on, says so, and goes on", async () => {
    const [ours, theirs] = [join(folder, "fleet-chaos-test"), join(folder, "documents")];
    for (const path of [ours, theirs]) mkdirSync(path);
    noteOfDeadRun({ kind: "folder", path: theirs });
    noteOfDeadRun({ kind: "folder", path: ours }, { version: 2 });
    noteOfDeadRun({ kind: "spaceship" });
    noteOfDeadRun({ kind: "folder", path: ours });
    writeFileSync(join(notesFolder(), "torn.json"), "{");
    const { removed, failed } = await clean();
    expect([removed, failed.length, existsSync(theirs)]).toEqual([[ours], 4, true]);
    expect(readdirSync(notesFolder())).toHaveLength(4);
  });
});

describeWithNats("clean, after kill -9", () => {
  it("removes that run's streams, server and folder in that order, and no other run's", async () => {
    const { url } = await startServer(["--auth", "hunter2"]);
    const natsUrl = url.replace("//", "//hunter2@");
    const { streams } = await connectOutsider(url, { token: "hunter2" });
    const alive = await startRig({ nats: natsUrl });
    const [streamsBefore, notesBefore] = [await streams(), readNotes()];
    const child = await startChild(`
      const { natsRig } = await load("test/support/broker-rig.ts");
      await natsRig({ nats: ${JSON.stringify(natsUrl)} });
      console.log((await natsRig({ nats: "local" })).broker.url);`);
    expect(await clean({ natsUrl })).toEqual({ removed: [], failed: [] });
    await child.kill();

    expect(await clean({ natsUrl })).toEqual({
      removed: [/^4 streams on 127/, /^nats-server \(pid/, /fleet-chaos-nats-/].map((text) =>
        expect.stringMatching(text),
      ),
      failed: [],
    });
    await expect(connectOutsider(child.line)).rejects.toThrow("CONNECTION_REFUSED");
    expect([await streams(), readNotes()]).toEqual([streamsBefore, notesBefore]);
    expect(await alive.take()).toMatchObject({ sequence: 1 });
  });

  it("sends credentials only to the server that they are for, and removes only marked streams", async () => {
    const { url } = await startServer(["--auth", "hunter2"]);
    const { manager, streams } = await connectOutsider(url, { token: "hunter2" });
    await manager.streams.add({ name: "OURS", description: "mark" });
    await manager.streams.add({ name: "SINCE_TAKEN" });
    noteOfDeadRun({ kind: "nats", url, streams: ["OURS", "SINCE_TAKEN", "NEVER_MADE"], mark: "mark" });
    const elsewhere = await clean({ natsUrl: "nats://hunter2@127.0.0.1:1" });
    expect(elsewhere.failed).toEqual([expect.stringMatching(/refused the credentials/)]);
    vi.stubEnv("NATS_TOKEN", "hunter2");
    expect((await clean()).removed).toEqual([`1 stream on ${new URL(url).host}`]);
    expect(await streams()).toEqual(["SINCE_TAKEN"]);
  });
});
