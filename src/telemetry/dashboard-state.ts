// The fleet as a dashboard shows it. It reads only telemetry, so nothing built on it can leak the truth.
import type { AgentIdentity } from "../protocol/inputs.js";
import type {
  HeartbeatEvent,
  InboxEvent,
  LogEvent,
  RolloutEvent,
  StatusEvent,
  StepEvent,
  TaskEvent,
  Telemetry,
} from "../protocol/telemetry.js";
import type { AgentView } from "./views/agent-view.js";
import { FleetView } from "./views/fleet-view.js";

/** The limit for each type of event and each agent. For `status` and `inbox` that is an hour. */
const MAX_HISTORY_EVENTS = 120;

export interface AgentState extends AgentIdentity {
  heartbeat?: HeartbeatEvent;
  status?: StatusEvent;
  step?: StepEvent;
  inbox?: InboxEvent;
  rollout?: RolloutEvent;
  /** The unfinished tasks. */
  tasks: TaskEvent[];
}

/** Oldest first. */
export interface AgentHistory {
  status: StatusEvent[];
  inbox: InboxEvent[];
  step: StepEvent[];
  log: LogEvent[];
}

export interface MonitoredAgent {
  now: AgentState;
  history: AgentHistory;
}

/**
 * Reads each agent's state from the same view as a watchdog's signals do, and keeps recent events for charts and logs.
 */
export class DashboardState {
  private readonly view: FleetView;
  private readonly histories = new Map<string, AgentHistory>();

  constructor(private readonly identities: readonly AgentIdentity[]) {
    this.view = new FleetView(identities);
    for (const { name } of identities) this.histories.set(name, { status: [], inbox: [], step: [], log: [] });
  }

  get agents(): MonitoredAgent[] {
    return this.identities.map(({ name, role }) => {
      const { heartbeat, status, inbox, rollout, tasks } = this.view.agents.get(name) as AgentView;
      const history = this.histories.get(name) as AgentHistory;
      const now: AgentState = {
        name,
        role,
        tasks: [...tasks.unfinished.values()].map(({ latest }) => latest).sort((one, other) => one.t - other.t),
        rollout: rollout.latest,
        inbox: inbox.latest,
        heartbeat,
        status: status.latest,
        step: history.step.at(-1),
      };
      return { now, history };
    });
  }

  get fleet(): AgentState[] {
    return this.agents.map(({ now }) => now);
  }

  add(event: Telemetry): void {
    this.view.observe([event]);
    const history: Partial<Record<Telemetry["type"], Telemetry[]>> = this.histories.get(event.agent) ?? {};
    const recent = history[event.type];
    if (recent !== undefined && recent.push(event) > MAX_HISTORY_EVENTS) recent.shift();
  }
}
