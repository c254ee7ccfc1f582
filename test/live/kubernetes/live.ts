// What the tests of the real cluster port share.
import { mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, vi } from "vitest";
import { connectKubernetes, type KubernetesOptions } from "../../../src/live/kubernetes/index.js";
import { notesFolder } from "../../../src/live/leftovers.js";
import { LiveClock } from "../../../src/live/clock.js";
import { Scheduler } from "../../../src/sim/scheduler.js";

const SPEED = 120;
const TIMEOUT_MS = 60_000;

/** A connected cluster whose clock runs. `log` has outside changes and changes, as they enter the simulation. */
export async function connect(agents: string[], options: KubernetesOptions) {
  const clock = new LiveClock(new Scheduler(), SPEED);
  const cluster = await connectKubernetes(clock, { agents, strategy: "RollingUpdate" }, options);
  const log: { agent: string; what: string }[] = [];
  cluster.onOutsideChange((agent, what) => log.push({ agent, what }));
  cluster.onChange((agent) => log.push({ agent, what: "change" }));
  clock.start();

  /** Runs the simulation until the condition holds. Rejects if the run fails. */
  async function until(condition: () => boolean) {
    for (const start_ms = performance.now(); ; await new Promise((resolve) => setTimeout(resolve, 10))) {
      await clock.advanceTo(clock.now());
      if (condition()) return clock.scheduler.now;
      if (performance.now() - start_ms > TIMEOUT_MS) throw new Error(`Never came true: ${condition}`);
    }
  }
  async function rest() {
    await cluster.settle();
    await until(() => clock.atSpeed);
  }
  const outsideChanges = (agent: string) =>
    log.filter((entry) => entry.agent === agent && entry.what !== "change").map(({ what }) => what);
  return { clock, cluster, log, outsideChanges, until, rest };
}

export type Live = Awaited<ReturnType<typeof connect>>;

/** Gives the file's tests a state folder and a temporary folder of their own, so that they can see what is left. */
export function useOwnFolders() {
  const root = mkdtempSync(join(tmpdir(), "kubernetes-test-"));
  const temp = mkdtempSync(join(root, "temp-"));
  beforeAll(() => {
    vi.stubEnv("FLEET_CHAOS_HOME", join(root, "state"));
    vi.stubEnv("TMPDIR", temp);
  });
  afterAll(() => {
    vi.unstubAllEnvs();
    rmSync(root, { recursive: true, force: true });
  });
  const notes = () =>
    readdirSync(notesFolder()).map((name) => JSON.parse(readFileSync(join(notesFolder(), name), "utf8")).leftover);
  return { root, notes, left: () => [...notes(), ...readdirSync(temp)] };
}
