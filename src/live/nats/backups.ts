// A server that is told to stop does not wait for a write of a consumer's state that is under way. It then starts
// again with an older state or none, and delivers finished tasks anew. The client has no calls for backups.
import { type ApiError, createInbox, type JetStreamManager, type NatsConnection } from "nats";
import { REQUEST_LIMIT_MS } from "./connection.js";

export interface Client {
  connection: NatsConnection;
  manager: JetStreamManager;
}

export interface Inbox {
  stream: string;
  durable: string;
}

export interface Backup extends Inbox {
  deliveries: number;
  unacked: number;
  /** The stream's settings and state, which a restore must repeat. */
  heading: { config: unknown; state: unknown };
  chunks: Uint8Array[];
}

/** From the server's memory. Call it while nothing is being delivered or acked. */
export async function backUp({ connection, manager }: Client, { stream, durable }: Inbox): Promise<Backup> {
  const { delivered, num_ack_pending } = await manager.consumers.info(stream, durable);
  const deliver_subject = createInbox();
  const incoming = connection.subscribe(deliver_subject);
  const request = JSON.stringify({ deliver_subject });
  const { config, state } = await ask<Backup["heading"]>(connection, `$JS.API.STREAM.SNAPSHOT.${stream}`, request);
  const chunks: Uint8Array[] = [];
  for await (const chunk of incoming) {
    if (chunk.data.length === 0) break;
    chunks.push(chunk.data);
    chunk.respond();
  }
  const heading = { config, state };
  return { stream, durable, deliveries: delivered.consumer_seq, unacked: num_ack_pending, heading, chunks };
}

/** Messages that ran out of deliveries are unacked again after any restart. The backup then changes nothing. */
export async function restoreIfBehind({ connection, manager }: Client, backup: Backup): Promise<void> {
  const { stream, durable } = backup;
  const found = await manager.consumers.info(stream, durable);
  if (found.delivered.consumer_seq === backup.deliveries && found.num_ack_pending === backup.unacked) return;

  await manager.streams.delete(stream);
  const request = JSON.stringify(backup.heading);
  const reply = await ask<{ deliver_subject: string }>(connection, `$JS.API.STREAM.RESTORE.${stream}`, request);
  for (const chunk of backup.chunks) {
    await connection.request(reply.deliver_subject, chunk, { timeout: REQUEST_LIMIT_MS });
  }
  await ask(connection, reply.deliver_subject, "");

  const { delivered } = await manager.consumers.info(stream, durable);
  if (delivered.consumer_seq !== backup.deliveries) throw new Error(`it forgot what it had delivered from ${stream}`);
}

async function ask<T>(connection: NatsConnection, subject: string, text: string): Promise<T> {
  const reply = await connection.request(subject, text, { timeout: REQUEST_LIMIT_MS });
  const answer = reply.json<T & { error?: ApiError }>();
  if (answer.error !== undefined) throw new Error(`it refused ${subject} (${answer.error.description})`);
  return answer;
}
