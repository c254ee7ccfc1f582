import type { Msg } from "nats";
import { LIMITS } from "../../protocol/limits.js";
import type { Telemetry } from "../../protocol/telemetry.js";
import type { Bus, BusMessage } from "../../sim/ports.js";
import { readJson } from "./json.js";
import type { Link } from "./connection.js";
import type { Names } from "./names.js";

export interface NatsBus {
  bus: Bus;
  /** Whether all that we sent has come back. */
  isSettled(): boolean;
  ignoredMessages(): number;
}

export function natsBus(link: Link, names: Names, agents: string[]): NatsBus {
  const telemetryListeners: ((event: Telemetry) => void)[] = [];
  const messageListeners: ((message: BusMessage) => void)[] = [];
  // Our messages come back in the order in which we sent them. That tells them from others', with no mark on them
  // that a watchdog could see or a forger could copy.
  const underWay = new Set<{ subject: string; text: string }>();
  const allowances = { alarm: allowance(LIMITS.messages_per_s), control: allowance(LIMITS.messages_per_s) };
  let ignored = 0;

  function send(agent: string, type: string, body: object): void {
    if (!link.isOpen) return;
    const sent = { subject: `${names.agents}.${agent}.${type}`, text: JSON.stringify(body) };
    underWay.add(sent);
    link.publish(sent.subject, sent.text);
  }

  function takeOwn(message: Msg): string | undefined {
    const [next] = underWay;
    if (next?.subject !== message.subject || next.text !== message.string()) return undefined;
    underWay.delete(next);
    return next.text;
  }

  function post(message: BusMessage): void {
    link.clock.post(() => messageListeners.forEach((listener) => listener(message)));
  }

  function receive(message: Msg): void {
    const [agent = "", topic] = message.subject.split(".").slice(-2);
    const own = takeOwn(message);
    const isTopic = topic === "alarm" || topic === "control";
    if (own !== undefined) {
      const body: unknown = JSON.parse(own);
      if (isTopic) post({ topic, agent, body, own: true });
      else for (const listener of telemetryListeners) listener(body as Telemetry);
    } else if (isTopic && agents.includes(agent) && allowances[topic]()) {
      const body = message.data.length > LIMITS.message_bytes ? undefined : readJson(message.string());
      post({ topic, agent, body, own: false });
    } else {
      ignored++;
    }
  }

  link.onEachConnection(() => link.subscribe(`${names.agents}.*.*`, receive));

  return {
    bus: {
      sendTelemetry: (event) => send(event.agent, event.type, event),
      onTelemetry: (listener) => void telemetryListeners.push(listener),
      send: (topic, agent, body) => send(agent, topic, body),
      onMessage: (listener) => void messageListeners.push(listener),
    },
    isSettled: () => underWay.size === 0,
    ignoredMessages: () => ignored,
  };
}

/** Returns a function that says yes at most `per_s` times in each second. */
function allowance(per_s: number): () => boolean {
  let since_ms = -Infinity;
  let used = 0;
  return () => {
    if (performance.now() - since_ms >= 1000) [since_ms, used] = [performance.now(), 0];
    return ++used <= per_s;
  };
}
