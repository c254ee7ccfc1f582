// Carries telemetry, alarms and control messages over NATS subjects.
import type { Msg } from "nats";
import { LIMITS } from "../../protocol/limits.js";
import type { Telemetry } from "../../protocol/telemetry.js";
import type { Bus, BusMessage } from "../../sim/broker-and-cluster-interfaces.js";
import { readJson } from "./parse-message.js";
import type { NatsClient } from "./client.js";
import type { NatsNames } from "./names.js";

export interface NatsBus {
  bus: Bus;
  /** Whether the server has echoed every message that we sent. */
  isSettled(): boolean;
  ignoredMessages(): number;
}

export function createNatsBus(client: NatsClient, names: NatsNames, agents: string[]): NatsBus {
  const telemetryListeners: ((event: Telemetry) => void)[] = [];
  const messageListeners: ((message: BusMessage) => void)[] = [];
  // The server echoes our messages in the order that we sent them, which is how we tell them from other clients'. They
  // therefore need no marker, which a watchdog could see or a forger could copy.
  const inFlight = new Set<{ subject: string; text: string }>();
  const rateLimiters = {
    alarm: createRateLimiter(LIMITS.messages_per_s),
    control: createRateLimiter(LIMITS.messages_per_s),
  };
  let ignored = 0;

  function send(agent: string, type: string, body: object): void {
    if (!client.isOpen) return;
    const sent = { subject: `${names.agents}.${agent}.${type}`, text: JSON.stringify(body) };
    inFlight.add(sent);
    client.publish(sent.subject, sent.text);
  }

  function takeOwnEcho(message: Msg): string | undefined {
    const [next] = inFlight;
    if (next?.subject !== message.subject || next.text !== message.string()) return undefined;
    inFlight.delete(next);
    return next.text;
  }

  function post(message: BusMessage): void {
    client.clock.post(() => messageListeners.forEach((listener) => listener(message)));
  }

  function receive(message: Msg): void {
    const [agent = "", topic] = message.subject.split(".").slice(-2);
    const own = takeOwnEcho(message);
    const isTopic = topic === "alarm" || topic === "control";
    if (own !== undefined) {
      const body: unknown = JSON.parse(own);
      if (isTopic) post({ topic, agent, body, own: true });
      else for (const listener of telemetryListeners) listener(body as Telemetry);
    } else if (isTopic && agents.includes(agent) && rateLimiters[topic]()) {
      const body = message.data.length > LIMITS.message_bytes ? undefined : readJson(message.string());
      post({ topic, agent, body, own: false });
    } else {
      ignored++;
    }
  }

  client.onEachConnection(() => client.subscribe(`${names.agents}.*.*`, receive));

  return {
    bus: {
      sendTelemetry: (event) => send(event.agent, event.type, event),
      onTelemetry: (listener) => void telemetryListeners.push(listener),
      send: (topic, agent, body) => send(agent, topic, body),
      onMessage: (listener) => void messageListeners.push(listener),
    },
    isSettled: () => inFlight.size === 0,
    ignoredMessages: () => ignored,
  };
}

/** Returns a function that returns true at most `per_s` times in each second. */
function createRateLimiter(per_s: number): () => boolean {
  let since_ms = -Infinity;
  let used = 0;
  return () => {
    if (performance.now() - since_ms >= 1000) [since_ms, used] = [performance.now(), 0];
    return ++used <= per_s;
  };
}
