import type { KV } from "nats";
import type { Store } from "../../sim/ports.js";
import { readJson } from "./json.js";
import type { Link } from "./connection.js";

export function natsStore(link: Link, bucketName: string): Store {
  const inTurn = link.lane();
  let bucket: KV;
  link.onEachConnection(() =>
    inTurn(async () => void (bucket = await link.jetstream.views.kv(bucketName, { bindOnly: true }))),
  );
  return {
    put(key, value): void {
      const text = JSON.stringify(value);
      inTurn(async () => void (await bucket.put(escapeKey(key), text)));
    },
    get(key, onValue): void {
      inTurn(async () => {
        const entry = await bucket.get(escapeKey(key));
        const value = entry?.operation === "PUT" ? readJson(entry.string()) : undefined;
        link.clock.post(() => onValue(value));
      });
    },
    delete: (key) => inTurn(() => bucket.delete(escapeKey(key))),
  };
}

/** A key is part of a subject, so few characters are allowed in it. The rest become `=` and their code. */
function escapeKey(key: string): string {
  const escape = (character: string): string => `=${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
  return key.replace(/[^\w./-]|^[._]|\.(?=\.|$)/g, escape) || "=";
}
