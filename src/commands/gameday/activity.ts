// What the responders share: their diagnoses, and who did and said what. It holds nothing of the truth.
import { ALERT_GAP_S } from "../../protocol/alarm.js";
import type { RecordEvent, Sender } from "../../protocol/record.js";
import { keep } from "../../telemetry/fleet-monitor.js";

/** Older ones are in the record alone. */
export const MOST_ENTRIES = 1000;

export interface Entry {
  t: number;
  kind: string;
  /** A person's name, or whatever else acted. */
  who?: string;
  agent?: string;
  text: string;
}

export interface Declaration {
  t: number;
  agent: string;
  diagnosis: string;
  reason: string;
  name: string;
}

export class Board {
  /** Oldest first. */
  readonly entries: Entry[] = [];
  readonly hints: Entry[] = [];
  private readonly holding = new Map<string, Declaration>();
  /** An alarm is repeated for as long as it holds, and shown once. */
  private readonly lastAlarmAt = new Map<string, number>();

  get declarations(): Declaration[] {
    return [...this.holding.values()];
  }

  holds(agent: string, diagnosis: string): boolean {
    return this.holding.has(keyOf({ agent, diagnosis }));
  }

  declare(declaration: Declaration): void {
    const { t, agent, diagnosis, reason, name } = declaration;
    this.holding.set(keyOf(declaration), declaration);
    this.lastAlarmAt.set(keyOf(declaration), t);
    this.write({ t, kind: "diagnosis", who: name, agent, text: withReason(diagnosis, reason) });
  }

  withdraw(agent: string, diagnosis: string): void {
    this.holding.delete(keyOf({ agent, diagnosis }));
  }

  add(event: RecordEvent): void {
    const { t } = event;
    switch (event.type) {
      case "alarm": {
        const last = this.lastAlarmAt.get(keyOf(event)) ?? -Infinity;
        this.lastAlarmAt.set(keyOf(event), t);
        if (t - last < ALERT_GAP_S) return;
        const text = withReason(event.diagnosis, event.reason);
        return this.write({ t, kind: "diagnosis", who: senderOf(event), agent: event.agent, text });
      }
      case "control": {
        // The person who was paged knows the truth, and sends nothing over the broker.
        if (event.paged) return;
        const args = Object.entries(event.args).map(([name, value]) => `${name}=${String(value)}`);
        const text = [event.action, ...args].join(" ");
        return this.write({ t, kind: "remedy", who: senderOf(event), agent: event.agent, text });
      }
      case "outside_change":
        return this.write({ t, kind: "remedy", who: "From outside", agent: event.agent, text: event.action });
      case "remedy":
        return this.write({ t, kind: event.result, agent: event.agent, text: `${event.action}: ${event.message}` });
      case "ignored":
        return this.write({ t, kind: "ignored", agent: event.agent, text: `${event.topic}: ${event.reason}` });
      case "withdrawal":
        return this.write({ t, kind: "withdrawn", who: event.name, agent: event.agent, text: event.diagnosis });
      case "note":
        return this.write({ t, kind: "note", who: event.name, text: event.text });
      case "hint":
        keep(this.hints, { t, kind: "hint", text: event.text });
        return this.write({ t, kind: "hint", text: event.text });
      case "pause":
        // The wait for the start is a pause too.
        if (t > 0) this.write({ t, kind: "clock", text: event.paused ? "Paused" : "Resumed" });
    }
  }

  private write(entry: Entry): void {
    keep(this.entries, entry, MOST_ENTRIES);
  }
}

const keyOf = ({ agent, diagnosis }: { agent: string; diagnosis: string }): string => `${agent} ${diagnosis}`;

const withReason = (diagnosis: string, reason: string): string => (reason ? `${diagnosis}: ${reason}` : diagnosis);

function senderOf({ name, by }: { name?: string; by: Sender }): string {
  return name ?? (by === "watchdog" ? "The watchdog" : "Over NATS");
}
