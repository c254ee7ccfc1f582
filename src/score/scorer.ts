import { RunError } from "../protocol/errors.js";
import type { EndEvent, RecordEvent, RecordHeader } from "../protocol/record.js";
import { RESULT_VERSION, type RunResult } from "../protocol/result.js";
import { AgentAlerts, type Alert } from "./alerts.js";
import { judge } from "./expectations.js";
import { Incident } from "./incidents.js";
import { Trajectories } from "./trajectory/trajectories.js";
import { WorkTally } from "./work.js";

const round = (value: number, digits: number): number => Number(value.toFixed(digits));

/** A fold over a record's events, whether they come from a run or from a file. */
export class Scorer {
  private readonly incidents: Incident[] = [];
  private readonly alerts = new Map<string, AgentAlerts>();
  private readonly work: WorkTally;
  private readonly trajectories: Trajectories | undefined;
  private takeovers = 0;
  private end: EndEvent | undefined;

  constructor(
    private readonly header: RecordHeader,
    onAlert?: (alert: Alert) => void,
  ) {
    this.work = new WorkTally(header.scenario.duration);
    const { trajectory } = header.scenario.expect;
    this.trajectories = trajectory && new Trajectories(trajectory);
    for (const { name } of header.fleet.agents) this.alerts.set(name, new AgentAlerts(name, onAlert));
  }

  add(event: RecordEvent): void {
    this.trajectories?.add(event);
    switch (event.type) {
      case "step":
        if (event.event_type === "turn" && event.t <= this.header.scenario.duration)
          this.work.cost_usd += event.cost_usd ?? 0;
        return;
      case "heartbeat":
      case "status":
      case "inbox":
        return;
      case "planned": {
        const incident = new Incident(event.entry, event.fault, event.agent);
        this.incidents[event.incident] = incident;
        this.alerts.get(event.agent)?.incidents.push(incident);
        return;
      }
      case "injection":
      case "onset":
      case "cure":
      case "recovery":
        return this.incidents[event.incident]?.add(event);
      case "interference":
        return this.alerts.get(event.agent)?.interference(event.t, event.entry, event.fault, event.active);
      case "alarm":
        return this.alerts.get(event.agent)?.alarm(event.t, event.diagnosis, event.reason);
      case "control":
        if (event.paged) return this.alerts.get(event.agent)?.noteRemedy(event.t, event.action, event.by);
        return this.alerts.get(event.agent)?.remedy(event.t, event.action, event.by, event.reason);
      case "outside_change":
        return this.alerts.get(event.agent)?.remedy(event.t, event.action, event.by, "");
      case "remedy":
        if (event.action === "page_human" && event.result === "applied") this.takeovers++;
        return;
      case "end":
        this.end = event;
        return;
      default:
        this.work.add(event);
    }
  }

  result(): RunResult {
    const { header, end, work } = this;
    if (end?.status !== "complete") throw new RunError("The run did not finish, so it cannot be scored.");
    const { scenario, fleet } = header;
    const incidents = this.incidents.map((incident) => ({
      entry: incident.entry,
      result: incident.result(scenario.horizon),
    }));
    const agents = [...this.alerts.values()];
    const falseAlarms = agents.reduce((sum, agent) => sum + agent.falseAlarms, 0);
    const healthy_s = agents.reduce((sum, agent) => sum + end.t - troubled_s(agent.incidents, end.t), 0);
    const trajectories = this.trajectories?.finish();
    return {
      kind: "run",
      version: RESULT_VERSION,
      simulator: header.simulator,
      scenario: scenario.name,
      seed: header.seed,
      watchdog: header.watchdog.name,
      fleet: fleet.name,
      ...judge(scenario, incidents, falseAlarms, trajectories?.findings),
      ...(trajectories && { trajectory: trajectories.results }),
      engine: { ...header.engine, lag_s: end.lag_s },
      simulated_s: end.t,
      horizon_s: scenario.horizon,
      incidents: incidents.map(({ result }) => result),
      false_alarms: falseAlarms,
      healthy_agent_s: round(healthy_s, 3),
      manual_takeovers: this.takeovers,
      useful_work: round(Math.max(0, work.useful_s) / (scenario.duration * agents.length), 4),
      wasted_tokens: Math.round(work.wastedTokens),
      cost_usd: round(work.cost_usd, 2),
      tasks: work.tasks(),
    };
  }
}

/** The time that lies between the injection and the close of at least one incident. */
function troubled_s(incidents: Incident[], end: number): number {
  const injected = incidents.flatMap(({ injectedAt: from, closedAt: to = end }) =>
    from === undefined ? [] : { from, to },
  );
  let total_s = 0;
  let reached = 0;
  for (const { from, to } of injected.sort((a, b) => a.from - b.from)) {
    total_s += Math.max(0, to - Math.max(from, reached));
    reached = Math.max(reached, to);
  }
  return total_s;
}
