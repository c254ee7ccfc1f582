import { mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { connect } from "nats";
import { onTestFinished, vi } from "vitest";
import { notesFolder } from "../../../src/live/leftovers.js";
import { startTestServer } from "../../support/nats.js";
import { natsRig } from "../../support/broker-rig.js";

/** A state folder of the test's own, and none of the developer's NATS credentials. */
export function isolate() {
  const folder = mkdtempSync(join(tmpdir(), "engine-test-"));
  vi.stubEnv("FLEET_CHAOS_HOME", join(folder, "state"));
  for (const name of Object.keys(process.env)) if (name.startsWith("NATS_")) vi.stubEnv(name, undefined);
  onTestFinished(() => {
    vi.unstubAllEnvs();
    rmSync(folder, { recursive: true, force: true });
  });
  return folder;
}

export function readNotes(kind?: string) {
  return readdirSync(notesFolder())
    .map((name) => readFileSync(join(notesFolder(), name), "utf8"))
    .filter((text) => kind === undefined || JSON.parse(text).leftover.kind === kind);
}

export async function startServer(args: string[] = []) {
  const started = await startTestServer(args);
  onTestFinished(started.stop);
  return started;
}

export async function startRig(...args: Parameters<typeof natsRig>) {
  const rig = await natsRig(...args);
  onTestFinished(rig.broker.close);
  return rig;
}

/** Someone else's client. */
export async function connectOutsider(url: string, secrets = {}) {
  const client = await connect({ servers: url, reconnect: false, ...secrets });
  onTestFinished(() => client.close());
  const manager = await client.jetstreamManager({ timeout: 60_000 });
  return { client, manager, streams: async () => (await manager.streams.names().next()).sort() };
}
