// Implements `Store` on a JetStream stream that keeps the last message of each subject, as a key-value bucket does.
import { ErrorCode, headers, type MsgHdrs, type NatsError } from "nats";
import type { Store } from "../../sim/broker-and-cluster-interfaces.js";
import { isAccepted } from "../../sim/broker/store.js";
import { readJson } from "./parse-message.js";
import { type NatsClient, REQUEST_TIMEOUT_MS } from "./client.js";
import type { StoreNames } from "./names.js";

const OPERATION = "KV-Operation";
const NO_MESSAGE = 10037;
/** The server says "no responders" only if nobody subscribes. A client that listens to everything makes it a timeout. */
const UNANSWERED = [ErrorCode.NoResponders, ErrorCode.Timeout] as string[];
const REFUSED_TIMEOUT_MS = 50;

export function createNatsStore(client: NatsClient, { stream, subjectRoot }: StoreNames): Store {
  const enqueue = client.createQueue();
  const subjectOf = (key: string): string => `${subjectRoot}.${escapeKey(key)}`;
  let accepted: string[] | undefined;

  /** Every write goes to the server, whose answer decides. A failure that the run has not caused ends the run. */
  async function write(key: string, text: string, withHeaders?: MsgHdrs): Promise<boolean> {
    const mayFail = !isAccepted(key, accepted);
    const timeout = mayFail ? REFUSED_TIMEOUT_MS : REQUEST_TIMEOUT_MS;
    try {
      await client.jetstream.publish(subjectOf(key), text, { headers: withHeaders, timeout });
      return true;
    } catch (error) {
      if (mayFail && UNANSWERED.includes((error as NatsError).code)) return false;
      throw error;
    }
  }

  async function read(key: string): Promise<unknown> {
    try {
      const message = await client.manager.streams.getMessage(stream, { last_by_subj: subjectOf(key) });
      return message.header.has(OPERATION) ? undefined : readJson(message.string());
    } catch (error) {
      if ((error as NatsError).api_error?.err_code === NO_MESSAGE) return undefined;
      throw error;
    }
  }

  return {
    put(key, value, onDone): void {
      const text = JSON.stringify(value);
      enqueue(async () => {
        const stored = await write(key, text);
        if (onDone !== undefined) client.clock.post(() => onDone(stored));
      });
    },
    get(key, onValue): void {
      enqueue(async () => {
        const value = await read(key);
        client.clock.post(() => onValue(value));
      });
    },
    delete(key): void {
      const marker = headers();
      marker.set(OPERATION, "DEL");
      enqueue(async () => void (await write(key, "", marker)));
    },
    acceptOnly(keys): void {
      const subjects = keys?.map((key) => (key.endsWith(".") ? `${subjectOf(key.slice(0, -1))}.>` : subjectOf(key)));
      enqueue(async () => {
        await client.manager.streams.update(stream, { subjects: subjects ?? [`${subjectRoot}.>`] });
        accepted = keys;
      });
    },
  };
}

/** A key is part of a subject, so few characters are allowed in it. The rest become `=` and their code. */
function escapeKey(key: string): string {
  const escape = (character: string): string => `=${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
  return key.replace(/[^\w./-]|^[._]|\.(?=\.|$)/g, escape) || "=";
}
