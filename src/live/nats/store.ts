// Implements `Store` on a JetStream key-value bucket.
import type { KV } from "nats";
import type { Store } from "../../sim/broker-and-cluster-interfaces.js";
import { readJson } from "./parse-message.js";
import type { NatsClient } from "./client.js";

export function createNatsStore(client: NatsClient, bucketName: string): Store {
  const enqueue = client.createQueue();
  let bucket: KV;
  client.onEachConnection(() =>
    enqueue(async () => void (bucket = await client.jetstream.views.kv(bucketName, { bindOnly: true }))),
  );
  return {
    put(key, value): void {
      const text = JSON.stringify(value);
      enqueue(async () => void (await bucket.put(escapeKey(key), text)));
    },
    get(key, onValue): void {
      enqueue(async () => {
        const entry = await bucket.get(escapeKey(key));
        const value = entry?.operation === "PUT" ? readJson(entry.string()) : undefined;
        client.clock.post(() => onValue(value));
      });
    },
    delete: (key) => enqueue(() => bucket.delete(escapeKey(key))),
  };
}

/** A key is part of a subject, so few characters are allowed in it. The rest become `=` and their code. */
function escapeKey(key: string): string {
  const escape = (character: string): string => `=${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
  return key.replace(/[^\w./-]|^[._]|\.(?=\.|$)/g, escape) || "=";
}
