// Short troubles of the infrastructure, which pass by themselves. Each uses the mechanism of the fault that it looks like.
import type { TelemetryGaps } from "../protocol/inputs.js";
import type { Telemetry } from "../protocol/telemetry.js";
import type { Random } from "../sim/random.js";
import type { Agent } from "./agent/agent.js";
import { OUT_OF_MEMORY, runOutOfMemory } from "./agent/out-of-memory.js";
import { repeatAtRandom } from "./background-activity.js";
import type { Relay } from "./telemetry-pipeline.js";
import type { World } from "./world.js";

type Blip = "heartbeat_gaps" | "telemetry_gaps" | "broker_blips" | "store_blips" | "forced_rollouts";

export function startInfrastructureBlips(world: World, agents: readonly Agent[]): void {
  /** `begin` starts one blip, and returns what ends it. */
  function repeat(owner: string, blip: Blip, begin: (random: Random) => (() => void) | undefined): void {
    const { every } = world.spec.look_alikes[blip];
    if (every === null) return;
    repeatAtRandom(world, owner, blip, every, (random) => {
      const time_s = random.logNormal(world.spec.look_alikes[blip].time);
      // A run must open with the whole fleet in sight, and a fork may have turned the blip off.
      if (!world.observed || world.spec.look_alikes[blip].every === null) return;
      const end = begin(random);
      if (end !== undefined) world.scheduler.after(time_s, end);
    });
  }

  repeat("broker", "broker_blips", () => {
    // An external watchdog keeps its connection, since not every one can reconnect.
    world.broker.server.stop({ keepsRunning: true });
    return () => world.broker.server.start(() => undefined);
  });
  repeat("store", "store_blips", () => {
    const ends = world.store.replicas.flatMap((replica) => {
      const clients = agents.filter(({ store }) => store.replica === replica).map(({ name }) => name);
      return clients.length > 0 ? replica.refuse(clients) : [];
    });
    return () => ends.forEach((end) => end());
  });
  for (const agent of agents) {
    repeat(agent.name, "heartbeat_gaps", (random) =>
      holdTelemetry(agent, world.spec.look_alikes.heartbeat_gaps, random, ({ type }) => type === "heartbeat"),
    );
    repeat(agent.name, "telemetry_gaps", (random) =>
      holdTelemetry(agent, world.spec.look_alikes.telemetry_gaps, random, () => true),
    );
    repeat(agent.name, "forced_rollouts", () => forceRollout(agent));
    crashNowAndThen(agent);
  }
}

function crashNowAndThen(agent: Agent): void {
  const { world } = agent;
  const { every } = world.spec.look_alikes.oom_kills;
  if (every === null) return;
  repeatAtRandom(world, agent.name, "oom_kills", every, (random) => {
    const ending = random.pick(Object.values(OUT_OF_MEMORY));
    if (!world.observed || world.spec.look_alikes.oom_kills.every === null) return;
    // A new process would end most faults.
    if (agent.process?.responsive === true && agent.openIncidents === 0) runOutOfMemory(agent, ending);
  });
}

/** Holds some of an agent's events back. When the gap ends they arrive in order, or are lost. */
function holdTelemetry(
  { name, world: { telemetryPipeline } }: Agent,
  { lost }: TelemetryGaps,
  random: Random,
  holds: (event: Telemetry) => boolean,
): () => void {
  const arrives = !random.happens(lost);
  const held: (() => void)[] = [];
  const relay: Relay = { agent: name, forward: (event, passOn) => (holds(event) ? void held.push(passOn) : passOn()) };
  const remove = telemetryPipeline.addRelay(relay);
  return () => {
    remove();
    if (arrives) for (const passOn of held) passOn();
  };
}

/**
 * Under RollingUpdate the new pod cannot be scheduled while the old one has the volume. So a deploy script deletes the
 * old pod, which frees this one rollout.
 */
function forceRollout({ name, world: { cluster }, openIncidents }: Agent): (() => void) | undefined {
  const { keepsOldPod, pods } = cluster.state(name);
  const [old] = pods;
  // A new pod would end most faults, and nobody deploys during an incident.
  if (!keepsOldPod || pods.length !== 1 || old?.ready !== true || openIncidents > 0) return undefined;
  cluster.rollOut(name);
  return () => {
    if (cluster.state(name).pods.some((pod) => pod.name === old.name && pod.ready)) cluster.deletePod(name);
  };
}
