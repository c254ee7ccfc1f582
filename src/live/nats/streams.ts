// Makes and removes a run's streams. A bucket is a stream too.
import {
  AckPolicy,
  DiscardPolicy,
  type JetStreamManager,
  type NatsConnection,
  type NatsError,
  type StreamConfig,
} from "nats";
import { InputError, messageOf, RunError } from "../../protocol/errors.js";
import { effectiveSettings, refusedConfigError, findInvalidSetting } from "../../sim/broker/consumer-settings.js";
import type { BrokerConfig } from "../../sim/broker-and-cluster-interfaces.js";
import { REQUEST_TIMEOUT_MS } from "./client.js";
import type { NatsNames } from "./names.js";
import { toConfig } from "./consumer-config.js";

const ERROR_CODES = {
  createFailed: 10049,
  nameInUse: 10058,
  noSuchStream: 10059,
  subjectsInUse: 10065,
  backoffTooLong: 10116,
};

export async function openJetStreamManager(connection: NatsConnection, host: string): Promise<JetStreamManager> {
  try {
    return await connection.jetstreamManager({ timeout: REQUEST_TIMEOUT_MS });
  } catch (error) {
    if (connection.isClosed()) throw new RunError(`The NATS server at ${host} went away as the run connected to it.`);
    throw new RunError(
      `Cannot use JetStream at ${host} (${messageOf(error)}). Turn it on there, and allow it for this user.`,
    );
  }
}

export function streamNamesOf(names: NatsNames, agents: string[]): string[] {
  return [names.store.stream, names.standby.stream, ...agents.map((agent) => names.stream(agent))];
}

/**
 * `mark` is unique to this run. The server reuses a stream only if all its settings match, so it never reuses one here.
 */
export async function createStreams(
  manager: JetStreamManager,
  names: NatsNames,
  mark: string,
  plan: BrokerConfig,
  speed: number,
): Promise<void> {
  const settings = effectiveSettings(plan.consumer);
  const problem = findInvalidSetting(settings);
  if (problem !== undefined) throw refusedConfigError(problem);
  const inUse = new InputError(
    `The prefix ${names.prefix} is in use on this server. Choose another --prefix, or leave that flag out. ` +
      "If a run that died was using it, `fleet-chaos clean` frees it.",
  );
  // An existing stream on these subjects would store our messages.
  if ((await manager.streams.names(`${names.root}.>`).next()).length > 0) throw inUse;

  try {
    // The library's bucket API would take over an existing bucket of this name. Creating the stream directly fails
    // instead, so of two runs with the same prefix only one gets past this.
    for (const { stream, subjectRoot } of [names.store, names.standby]) {
      await addStream(manager, {
        name: stream,
        description: mark,
        subjects: [`${subjectRoot}.>`],
        max_msgs_per_subject: 1,
        discard: DiscardPolicy.New,
        allow_rollup_hdrs: true,
      });
    }
    for (const agent of plan.agents) {
      const name = names.stream(agent);
      await addStream(manager, { name, description: mark, subjects: [names.inboxSubject(agent)] });
      const durable = { durable_name: names.durable(agent), description: mark, ack_policy: AckPolicy.Explicit };
      await manager.consumers.add(name, { ...durable, ...toConfig(settings, speed) });
    }
  } catch (error) {
    const code = codeOf(error);
    if (code === ERROR_CODES.nameInUse || code === ERROR_CODES.subjectsInUse) throw inUse;
    throw code === ERROR_CODES.backoffTooLong ? refusedConfigError(messageOf(error)) : error;
  }
}

/** Removes those of `streams` that have the mark, and returns how many it removed. */
export async function removeStreams(manager: JetStreamManager, streams: string[], mark: string): Promise<number> {
  let removed = 0;
  // The bucket goes last, so the prefix is not free before all else is gone.
  for (const name of streams.toReversed()) {
    try {
      if ((await manager.streams.info(name)).config.description !== mark) continue;
      await manager.streams.delete(name);
      removed++;
    } catch (error) {
      if (codeOf(error) !== ERROR_CODES.noSuchStream) throw error;
    }
  }
  return removed;
}

/**
 * Retries, because removing an account's last stream deletes its folder, even while another run is creating a stream.
 */
async function addStream(manager: JetStreamManager, config: Partial<StreamConfig>, retries = 3): Promise<void> {
  try {
    await manager.streams.add(config);
  } catch (error) {
    if (codeOf(error) !== ERROR_CODES.createFailed || retries === 0) throw error;
    await addStream(manager, config, retries - 1);
  }
}

function codeOf(error: unknown): number | undefined {
  return (error as NatsError).api_error?.err_code;
}
