import { randomBytes } from "node:crypto";
import { InputError, messageOf, RunError } from "../../protocol/errors.js";
import { effectiveSettings } from "../../sim/broker/consumer-settings.js";
import { noteLeftover } from "../leftovers.js";
import type { LiveClock } from "../clock.js";
import { withOutages } from "../../sim/broker/outages.js";
import type { Broker, BrokerConfig, ExternalConnection } from "../../sim/ports.js";
import { connectTo, readAddress } from "./address.js";
import { natsBus } from "./bus.js";
import { natsInboxes } from "./inboxes.js";
import { type NatsLeftover, removeFrom } from "./leftovers.js";
import { Link } from "./connection.js";
import { namesUnder, readPrefix } from "./names.js";
import type { NatsOptions } from "./options.js";
import { type OwnServer, startLocalServer } from "./local-server.js";
import { toConfig, toSettings } from "./consumer-config.js";
import { natsStore } from "./store.js";
import { createStreams, managerOf, streamsOf } from "./streams.js";
import { waitForSubscriber } from "./wait-for-subscriber.js";
import { NatsSwitch } from "./outage.js";

export type { Credentials, NatsOptions } from "./options.js";

export interface NatsBroker extends Broker, ExternalConnection {
  /** Where another client connects. It never holds the user's credentials, but a container's has its own password. */
  url: string;
  /** Without a dot at its end. Empty when there is none. */
  prefix: string;
  /** What comes before `.<agent>.<type>` in this run's subjects. */
  subjectRoot: string;
  /** Resolves when another client subscribes to some of the run's telemetry. */
  waitForSubscriber(signal: AbortSignal): Promise<void>;
  /** How many outside messages were dropped: past the rate limit, for no agent of ours, or forged telemetry. */
  ignoredMessages(): number;
}

type Undo = () => Promise<void> | void;

export async function connectNats(clock: LiveClock, plan: BrokerConfig, options: NatsOptions): Promise<NatsBroker> {
  const undos: Undo[] = [];
  let closing: Promise<void> | undefined;
  const close = (): Promise<void> => (closing = closing?.catch(() => undefined) ?? undoAll(undos));
  try {
    return { ...(await setUp(clock, plan, options, undos)), close };
  } catch (error) {
    await close().catch(() => undefined);
    if (error instanceof InputError || error instanceof RunError) throw error;
    throw new RunError(`Cannot set the run up on NATS: ${messageOf(error)}.`);
  }
}

async function setUp(
  clock: LiveClock,
  plan: BrokerConfig,
  options: NatsOptions,
  undos: Undo[],
): Promise<Omit<NatsBroker, "close">> {
  const chosenPrefix = options.prefix === undefined ? undefined : readPrefix(options.prefix);
  const server = await startOwnServer(options);
  if (server !== undefined) undos.push(server.stop);
  const address = server ? readAddress(server.url) : readAddress(options.nats, options.credentials, process.env);
  const runId = randomBytes(8).toString("hex");
  const names = namesUnder(chosenPrefix ?? (server ? "" : `chaos-${runId.slice(0, 8)}`));
  const mark = `Made by fleet-chaos run ${runId}`;

  const connection = await connectTo(address);
  undos.push(() => connection.close());
  const manager = await managerOf(connection, address.host);
  const advice = server ? "" : " If the run's streams are left there, `fleet-chaos clean` removes them.";
  const link = new Link(clock, connection, manager, address.host, advice);
  undos.push(() => link.end());
  if (server === undefined) {
    const leftover: NatsLeftover = { kind: "nats", url: address.url, streams: streamsOf(names, plan.agents), mark };
    const forget = noteLeftover(leftover);
    undos.push(async () => {
      link.end();
      // The failure that ended the run has told the user what to do.
      await removeFrom(address, leftover).then(forget, (error: unknown) => {
        if (link.failure === undefined) throw error;
      });
    });
  }

  await createStreams(manager, names, mark, plan, clock.speed);
  const settings = toSettings(toConfig(effectiveSettings(plan.consumer), clock.speed), clock.speed);
  const {
    inboxes,
    deliveriesDue,
    serverRestarted,
    isSettled: noneDue,
  } = natsInboxes(link, names, plan.agents, settings);
  const { bus, ignoredMessages, isSettled: allCarried } = natsBus(link, names, plan.agents);
  const store = natsStore(link, names.bucket);
  // A subscription that this user may not make is refused before this is answered.
  await manager.getAccountInfo();
  if (link.failure !== undefined) throw link.failure;

  const isQuiet = (): boolean => link.isIdle && allCarried();
  let hasSubscriber = false;
  const serverSwitch = new NatsSwitch(link, {
    address,
    process: server?.process,
    inboxes: plan.agents.map((agent) => ({ stream: names.stream(agent), durable: names.durable(agent) })),
    isQuiet,
    serverRestarted,
    async othersBack(): Promise<void> {
      if (!hasSubscriber) return;
      // One that does not come back is a finding, and no reason to end the run.
      await waitForSubscriber(link, names, plan.agents, AbortSignal.timeout(RECONNECT_WAIT_MS)).catch(() => undefined);
    },
  });
  undos.push(() => serverSwitch.close());
  undos.push(async () => void (await link.until(isQuiet, LAST_WORDS_LIMIT_MS)));
  return {
    ...withOutages({ bus, inboxes, store }, serverSwitch),
    description: `nats-server ${connection.info?.version} on ${address.host}`,
    url: server?.url ?? address.url,
    prefix: names.prefix,
    subjectRoot: names.agents,
    ignoredMessages,
    async waitForSubscriber(signal): Promise<void> {
      await waitForSubscriber(link, names, plan.agents, signal);
      hasSubscriber = true;
    },
    async settle(): Promise<void> {
      await serverSwitch.settle();
      while (link.isOpen && !(isQuiet() && noneDue())) await (isQuiet() ? deliveriesDue() : link.until(isQuiet));
    },
  };
}

/** How long `close` lets the last telemetry reach whoever listens. */
const LAST_WORDS_LIMIT_MS = 1000;
/** NATS clients try again every 2 real seconds, which would be minutes of blindness if the clock ran on. */
const RECONNECT_WAIT_MS = 5000;

async function startOwnServer({ nats, port }: NatsOptions): Promise<OwnServer | undefined> {
  const kind = String(nats).trim().toLowerCase();
  if (kind === "local") return startLocalServer(port);
  if (kind === "docker") return (await import("./docker.js")).startContainer(port);
  if (port !== undefined) throw new InputError("--nats-port is for a server that the run starts. Put it in the URL.");
  return undefined;
}

/** Last first. One that fails does not keep the others from being done. */
async function undoAll(undos: Undo[]): Promise<void> {
  const errors: unknown[] = [];
  for (const undo of undos.toReversed()) {
    try {
      await undo();
    } catch (error) {
      errors.push(error);
    }
  }
  if (errors.length > 0) throw errors[0];
}
