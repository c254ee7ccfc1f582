// Removes the streams that a run left on an external server.
import { z } from "zod";
import { messageOf, RunError } from "../../protocol/errors.js";
import type { Leftover } from "../leftovers.js";
import { type NatsAddress, connectTo, readAddress } from "./address.js";
import type { NatsCredentials } from "./options.js";
import { openJetStreamManager, removeStreams } from "./streams.js";

const leftoverSchema = z.object({
  kind: z.literal("nats"),
  url: z.string(),
  streams: z.array(z.string()),
  mark: z.string().min(1),
});

export type NatsLeftover = z.infer<typeof leftoverSchema>;

export async function removeLeftover(
  leftover: Leftover,
  { natsUrl, credentials }: { natsUrl?: string; credentials?: NatsCredentials },
): Promise<string | undefined> {
  const noted = leftoverSchema.parse(leftover);
  const given = readAddress(natsUrl ?? noted.url, credentials, process.env);
  const withoutCredentials = readAddress(noted.url);
  const removed = await removeNotedStreams(given.host === withoutCredentials.host ? given : withoutCredentials, noted);
  return removed === 0 ? undefined : `${removed} ${removed === 1 ? "stream" : "streams"} on ${withoutCredentials.host}`;
}

/** Uses a new connection, since the run's connection may be what failed. */
export async function removeNotedStreams(address: NatsAddress, { streams, mark }: NatsLeftover): Promise<number> {
  try {
    const connection = await connectTo(address);
    try {
      return await removeStreams(await openJetStreamManager(connection, address.host), streams, mark);
    } finally {
      await connection.close();
    }
  } catch (error) {
    throw new RunError(
      `A run's streams may be left on ${address.host}; \`fleet-chaos clean --nats URL\` removes them. ${messageOf(error)}`,
    );
  }
}
