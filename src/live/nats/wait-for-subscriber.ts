// Asks the server for its subscriptions. A probe on a telemetry subject would also work, but the watchdog would see it.
import { setTimeout as sleep } from "node:timers/promises";
import { RequestStrategy } from "nats";
import { z } from "zod";
import { messageOf, RunError } from "../../protocol/errors.js";
import { telemetrySchemas } from "../../protocol/telemetry.js";
import type { NatsClient } from "./client.js";
import type { NatsNames } from "./names.js";

/** Any user may ask this about its own account. Each server of a cluster answers for itself. */
const CONNECTIONS_REQUEST = "$SYS.REQ.ACCOUNT.PING.CONNZ";
const RESPONSE_TIMEOUT_MS = 2000;
const POLL_INTERVAL_MS = 100;

const responseSchema = z.object({
  data: z.object({
    server_id: z.string(),
    connections: z.array(z.object({ cid: z.number(), subscriptions_list: z.array(z.string()).default([]) })),
  }),
});

export async function waitForSubscriber(
  client: NatsClient,
  names: NatsNames,
  agents: string[],
  signal: AbortSignal,
): Promise<void> {
  const types = Object.keys(telemetrySchemas);
  const subjects = agents.flatMap((agent) => types.map((type) => `${names.agents}.${agent}.${type}`));
  for (;;) {
    signal.throwIfAborted();
    const patterns = await listOtherSubscriptions(client, names).catch((error: unknown) => {
      throw (
        client.failure ??
        new RunError(`The server will not say who subscribes (${messageOf(error)}). Use --nats local.`)
      );
    });
    if (patterns.some((pattern) => subjects.some((subject) => matches(pattern, subject)))) return;
    await sleep(POLL_INTERVAL_MS);
  }
}

async function listOtherSubscriptions({ connection }: NatsClient, { prefix }: NatsNames): Promise<string[]> {
  // On a shared server, a logger that listens to everything is not our watchdog.
  const request = { subscriptions: true, filter_subject: prefix === "" ? undefined : `${prefix}.>` };
  const options = { strategy: RequestStrategy.JitterTimer, jitter: 50, maxWait: RESPONSE_TIMEOUT_MS };
  const patterns: string[] = [];
  for await (const response of await connection.requestMany(CONNECTIONS_REQUEST, JSON.stringify(request), options)) {
    const { server_id, connections } = responseSchema.parse(response.json()).data;
    const others = connections.filter(
      ({ cid }) => server_id !== connection.info?.server_id || cid !== connection.info.client_id,
    );
    patterns.push(...others.flatMap((other) => other.subscriptions_list));
  }
  return patterns.filter((pattern) => prefix === "" || pattern.startsWith(`${prefix}.`));
}

function matches(pattern: string, subject: string): boolean {
  const patternTokens = pattern.split(".");
  const tokens = subject.split(".");
  const fits =
    patternTokens.at(-1) === ">" ? patternTokens.length <= tokens.length : patternTokens.length === tokens.length;
  return fits && patternTokens.every((token, index) => token === ">" || token === "*" || token === tokens[index]);
}
