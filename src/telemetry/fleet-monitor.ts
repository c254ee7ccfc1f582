// The fleet as a monitor sees it. It takes in telemetry alone, so nothing that is made from it can show the truth.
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

/** Of each kind of event, for each agent. For `status` and `inbox` that is an hour. */
const MOST_KEPT = 120;

export interface AgentNow extends AgentIdentity {
  heartbeat?: HeartbeatEvent;
  status?: StatusEvent;
  step?: StepEvent;
  inbox?: InboxEvent;
  rollout?: RolloutEvent;
  /** Those that are not completed. */
  tasks: TaskEvent[];
}

/** Oldest first. */
export interface AgentHistory {
  status: StatusEvent[];
  inbox: InboxEvent[];
  step: StepEvent[];
  log: LogEvent[];
}

export interface Watched {
  now: AgentNow;
  history: AgentHistory;
}

export class Monitor {
  readonly agents = new Map<string, Watched>();

  constructor(agents: AgentIdentity[]) {
    for (const { name, role } of agents) {
      this.agents.set(name, { now: { name, role, tasks: [] }, history: { status: [], inbox: [], step: [], log: [] } });
    }
  }

  get fleet(): AgentNow[] {
    return [...this.agents.values()].map(({ now }) => now);
  }

  add(event: Telemetry): void {
    const watched = this.agents.get(event.agent);
    if (watched === undefined || event.type === "remedy") return;
    if (event.type === "task") return this.addTask(event);
    if (event.type !== "log") Object.assign(watched.now, { [event.type]: event });
    if (event.type !== "heartbeat" && event.type !== "rollout") keep<Telemetry>(watched.history[event.type], event);
  }

  /** A task may have been another agent's until now. */
  private addTask(event: TaskEvent): void {
    for (const { now } of this.agents.values()) {
      now.tasks = now.tasks.filter(({ task_id }) => task_id !== event.task_id);
      if (now.name === event.assigned_to && ["assigned", "in_progress"].includes(event.status)) now.tasks.push(event);
    }
  }
}

export function keep<T>(list: T[], item: T, most = MOST_KEPT): void {
  if (list.push(item) > most) list.shift();
}
