import { LIMITS } from "../../protocol/limits.js";
import type { Alarm, Detector, Tick } from "../../protocol/alarm.js";
import { InputError, RunError } from "../../protocol/errors.js";
import type { Inputs } from "../../protocol/inputs.js";
import { AgentAlerts, type Alert } from "../../score/alerts.js";
import type { Tally } from "../../score/statistics/tally.js";
import { DetectorHost } from "../../watchdog/detectors/host.js";
import { startRules } from "../../watchdog/rules/rules.js";
import type { Agent } from "../../telemetry/sources/history-entry.js";
import type { AlertStep, ScanAlert } from "./result.js";

export type WatchdogInputs = Pick<Inputs, "watchdog" | "detectorFolders" | "detectorCommands">;

/** What an alert needs to know of its agent's history. */
export interface Witness {
  agent: Agent;
  /** The Unix time at which `t` is 0. */
  origin: number;
  recentSteps(): AlertStep[];
}

/** One watchdog over one agent's history, which to its detectors is one run. */
export interface Watch {
  /** A promise only if there are modules or commands to wait for. */
  tick(tick: Tick): Promise<void> | undefined;
  end(active_s: number): void;
}

/** An agent's alerts, and the hours in which it could have had them. */
export interface Watched {
  alerts: ScanAlert[];
  active_h: number;
}

export function talliesOf(watched: readonly Watched[], diagnosis?: string): Tally[] {
  return watched.map(({ alerts, active_h }) => ({
    amount: alerts.filter((alert) => diagnosis === undefined || alert.diagnosis === diagnosis).length,
    base: active_h,
  }));
}

/** Runs a watchdog's detectors over agents' histories. Its runbook stays shut: the past takes no remedy. */
export class Watcher {
  readonly watched: Watched[] = [];
  private readonly hosts: DetectorHost[] = [];
  private readonly freeHosts: DetectorHost[] = [];

  constructor(
    private readonly inputs: WatchdogInputs,
    private readonly signal: AbortSignal | undefined,
  ) {}

  async start(witness: Witness): Promise<Watch> {
    const { name, file } = witness.agent;
    const agents = [{ name, role: name }];
    const rules = startRules(this.inputs.watchdog, agents);
    const host = Object.keys(this.inputs.watchdog.detectors).length > 0 ? this.takeHost(file) : undefined;
    const detectors = (await host?.start(agents, this.signal && AbortSignal.any([this.signal]))) ?? [];
    const raised: [Alert, AlertStep[]][] = [];
    const alerts = new AgentAlerts(name, (alert) => raised.push([alert, witness.recentSteps()]));
    const note = (t: number, alarms: readonly Alarm[]): undefined => {
      for (const { diagnosis, reason = "" } of alarms) alerts.alarm(t, diagnosis, reason);
    };
    return {
      tick(tick) {
        note(tick.t, rules(tick));
        return detectors.length === 0
          ? undefined
          : ask(detectors, tick, witness).then((alarms) => note(tick.t, alarms));
      },
      end: (active_s) => {
        if (host !== undefined) this.freeHosts.push(host);
        const own = raised.map(([{ t, diagnosis, reason, lastAlarmAt }, steps]): ScanAlert => {
          return { file, at: momentOf(witness, t), diagnosis, reason, agent: name, held_s: lastAlarmAt - t, steps };
        });
        this.watched.push({ alerts: own, active_h: active_s / 3600 });
      },
    };
  }

  async close(): Promise<void> {
    for (const closed of await Promise.allSettled(this.hosts.map((host) => host.close()))) {
      if (closed.status === "rejected") throw closed.reason;
    }
  }

  private takeHost(file: string): DetectorHost {
    const free = this.freeHosts.pop();
    if (free !== undefined) return free;
    if (this.hosts.length >= LIMITS.scanned_with_detectors) {
      const limit = `modules and commands can follow ${LIMITS.scanned_with_detectors}`;
      throw new InputError(`${file} has too many agents at work at once: ${limit}. Split it by agent.`);
    }
    const host = new DetectorHost(this.inputs);
    this.hosts.push(host);
    return host;
  }
}

async function ask(detectors: Detector[], tick: Tick, witness: Witness): Promise<Alarm[]> {
  const alarms: Alarm[] = [];
  try {
    for (const detector of detectors) alarms.push(...(await detector(tick)));
  } catch (error) {
    if (error instanceof RunError)
      error.message = `${witness.agent.file}, at ${momentOf(witness, tick.t)}: ${error.message}`;
    throw error;
  }
  return alarms;
}

function momentOf({ origin }: Witness, t: number): string {
  return new Date((origin + t) * 1000).toISOString();
}
