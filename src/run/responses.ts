import { z } from "zod";
import type { BusMessage } from "../sim/ports.js";
import type { Fleet } from "../fleet/fleet.js";
import { Operator } from "../fleet/remedies/operator.js";
import { alarmSchema, UNKNOWN } from "../protocol/alarm.js";
import { controlSchema, parseArgs, type Remedy } from "../protocol/control.js";
import type { WatchdogSpec } from "../protocol/inputs.js";
import type { Sender } from "../protocol/record.js";
import { canonical } from "../text/names.js";
import type { WatchdogOutput } from "../watchdog/watchdog.js";
import { CURE_RETRY_S, type Planting } from "./injection.js";

export const personName = z.string().trim().min(1).max(60);

interface Origin {
  by: Sender;
  name?: string;
}

/** Carries alarms and remedies between watchdogs, people and the fleet, and writes down who sent each. */
export class Responses {
  private readonly operators = new Map<string, Operator>();
  /** Whoever acts on the broker or the cluster from outside this process. */
  private readonly outsider: Sender;

  constructor(
    private readonly fleet: Fleet,
    private readonly watchdog: WatchdogSpec,
    private readonly plantings: Planting[],
  ) {
    const { broker, cluster } = fleet.world;
    this.outsider = watchdog.kind === "external" ? "watchdog" : "human";
    for (const [name, agent] of fleet.agents)
      this.operators.set(name, new Operator(agent, () => this.humanArrives(name)));
    broker.bus.onMessage((message) => this.receive(message));
    broker.inboxes.onOutsideChange((agent) => this.changedFromOutside(agent, "change_consumer"));
    cluster.onOutsideChange((agent, action) => this.changedFromOutside(agent, action));
  }

  send({ alarms, remedies: orders }: WatchdogOutput): void {
    const { world } = this.fleet;
    for (const alarm of alarms) {
      const { agent, diagnosis, reason = "", args } = alarm;
      world.note({ type: "alarm", agent, t: world.t, diagnosis, reason, args, by: "watchdog" });
      world.broker.bus.send("alarm", agent, alarm);
    }
    for (const { agent, action, reason, args } of orders)
      world.broker.bus.send("control", agent, { ...args, action, reason });
  }

  private receive({ topic, agent, body, own }: BusMessage): void {
    const origin = this.originOf(body, own);
    // The watchdog's own alarms were written down as they were sent.
    if (topic === "alarm" && own && origin.by === "watchdog") return;
    const { world } = this.fleet;
    // An external watchdog cannot be stopped, so while it counts as down it goes unheard.
    if (!own && origin.by === "watchdog" && world.monitoring.watchdogOutages > 0) return;
    let problem: string | undefined;
    if (!this.operators.has(agent)) problem = "the fleet has no such agent";
    else if (typeof body !== "object" || body === null) problem = "it is not a JSON object of a fitting size";
    else
      problem = topic === "alarm" ? this.receiveAlarm(agent, body, origin) : this.receiveControl(agent, body, origin);
    if (problem !== undefined) world.note({ type: "ignored", agent, t: world.t, topic, reason: problem.slice(0, 300) });
  }

  /** The run sends its watchdog's messages, which have no name, and those of people in an exercise, which have one. */
  private originOf(body: unknown, own: boolean): Origin {
    const given = (body as { name?: unknown } | null | undefined)?.name;
    const name = given === undefined ? undefined : personName.safeParse(given).data;
    if (name === undefined) return { by: own ? "watchdog" : this.outsider };
    return { by: own ? "human" : this.outsider, name };
  }

  /** Returns what is wrong with the message, if anything. */
  private receiveAlarm(agent: string, body: object, origin: Origin): string | undefined {
    const { world } = this.fleet;
    const parsed = alarmSchema.safeParse({ ...body, agent });
    if (!parsed.success) return describe(parsed.error);
    const { diagnosis: said, reason = "", args } = parsed.data;
    const diagnosis = canonical(said, [UNKNOWN, ...Object.keys(this.watchdog.runbook)]) ?? said;
    world.note({ type: "alarm", agent, t: world.t, diagnosis, reason, args, ...origin });
    return undefined;
  }

  private receiveControl(agent: string, body: object, origin: Origin): string | undefined {
    const parsed = controlSchema.safeParse(body);
    if (!parsed.success) return describe(parsed.error);
    const { action, reason = "", args: nested, ...beside } = parsed.data;
    const given = { ...beside, ...nested };
    const checked = parseArgs(action, given);
    if (!checked.success) return describe(checked.error);
    const args = Object.fromEntries(Object.keys(checked.data).map((name) => [name, given[name]]));
    this.order(agent, { action, args }, { reason, ...origin });
    return undefined;
  }

  /** A person finds whatever is wrong, and fixes it by the same means as anyone. */
  private humanArrives(agent: string): void {
    const found = this.plantings.filter(({ site, cure }) => site.agent.name === agent && cure.length > 0);
    const treat = (triesLeft: number): void => {
      const cures = found.flatMap((planting) => planting.cure);
      for (const remedy of cures) this.order(agent, remedy, { reason: "paged", by: "human", paged: true });
      if (cures.length > 0 && triesLeft > 1) this.fleet.world.scheduler.after(CURE_RETRY_S, () => treat(triesLeft - 1));
    };
    treat(found.length + 1);
  }

  private order(agent: string, remedy: Remedy, origin: Origin & { reason: string; paged?: true }): void {
    const { world } = this.fleet;
    world.note({ type: "control", agent, t: world.t, action: remedy.action, args: remedy.args ?? {}, ...origin });
    this.operators.get(agent)?.order(remedy, origin.by);
  }

  private changedFromOutside(agent: string, action: string): void {
    const { world, agents } = this.fleet;
    world.note({ type: "outside_change", agent, t: world.t, action, by: this.outsider });
    agents.get(agent)?.moments.announce({ kind: "intervention", by: this.outsider });
  }
}

function describe({ issues }: z.ZodError): string {
  return issues.map(({ path, message }) => `${path.join(".")}: ${message}`).join("; ");
}
