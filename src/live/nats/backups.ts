// Backs up and restores streams around an outage. A server that shuts down does not wait for a pending write of a
// consumer's state. It then restarts with an older state or none, and redelivers finished tasks. The NATS client
// library has no backup API, so this file makes the JetStream requests itself.
import { type ApiError, createInbox, type JetStreamManager, type NatsConnection } from "nats";
import { REQUEST_TIMEOUT_MS } from "./client.js";

export interface JetStreamConnection {
  connection: NatsConnection;
  manager: JetStreamManager;
}

export interface ConsumerId {
  stream: string;
  durable: string;
}

export interface StreamBackup extends ConsumerId {
  deliveries: number;
  unacked: number;
  /** The stream's settings and state, which a restore must repeat. */
  metadata: { config: unknown; state: unknown };
  chunks: Uint8Array[];
}

/** Snapshots a stream from the server's memory. Call it only while nothing is being delivered or acked. */
export async function backUp(
  { connection, manager }: JetStreamConnection,
  { stream, durable }: ConsumerId,
): Promise<StreamBackup> {
  const { delivered, num_ack_pending } = await manager.consumers.info(stream, durable);
  const deliver_subject = createInbox();
  const incoming = connection.subscribe(deliver_subject);
  const request = JSON.stringify({ deliver_subject });
  const { config, state } = await requestApi<StreamBackup["metadata"]>(
    connection,
    `$JS.API.STREAM.SNAPSHOT.${stream}`,
    request,
  );
  const chunks: Uint8Array[] = [];
  for await (const chunk of incoming) {
    if (chunk.data.length === 0) break;
    chunks.push(chunk.data);
    chunk.respond();
  }
  const metadata = { config, state };
  return { stream, durable, deliveries: delivered.consumer_seq, unacked: num_ack_pending, metadata, chunks };
}

/**
 * Restores the backup if the consumer's state differs from it. Messages that ran out of deliveries count as unacked
 * again after any restart. That also triggers a restore, which then changes nothing.
 */
export async function restoreIfBehind(
  { connection, manager }: JetStreamConnection,
  backup: StreamBackup,
): Promise<void> {
  const { stream, durable } = backup;
  const info = await manager.consumers.info(stream, durable);
  if (info.delivered.consumer_seq === backup.deliveries && info.num_ack_pending === backup.unacked) return;

  await manager.streams.delete(stream);
  const request = JSON.stringify(backup.metadata);
  const reply = await requestApi<{ deliver_subject: string }>(connection, `$JS.API.STREAM.RESTORE.${stream}`, request);
  for (const chunk of backup.chunks) {
    await connection.request(reply.deliver_subject, chunk, { timeout: REQUEST_TIMEOUT_MS });
  }
  await requestApi(connection, reply.deliver_subject, "");

  const { delivered } = await manager.consumers.info(stream, durable);
  if (delivered.consumer_seq !== backup.deliveries) throw new Error(`it forgot what it had delivered from ${stream}`);
}

async function requestApi<T>(connection: NatsConnection, subject: string, text: string): Promise<T> {
  const reply = await connection.request(subject, text, { timeout: REQUEST_TIMEOUT_MS });
  const answer = reply.json<T & { error?: ApiError }>();
  if (answer.error !== undefined) throw new Error(`it refused ${subject} (${answer.error.description})`);
  return answer;
}
