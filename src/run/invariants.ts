// What must hold in every record, whatever the faults and remedies. A run that breaks one would give wrong figures.
import { InvariantError } from "../protocol/errors.js";
import type { AgentIdentity } from "../protocol/inputs.js";
import type { RecordEvent } from "../protocol/record.js";
import type { TaskEvent } from "../protocol/telemetry.js";
import { type Incident, isOngoing } from "../score/incident.js";

/** Older ones are forgotten, so that a long run's memory stays flat. */
const DONE_TASKS_KEPT = 1000;

/** For each event of an incident, the state in which it may come. */
const MAY_COME = {
  injection: ({ injection }) => injection === undefined,
  onset: (incident) => isOngoing(incident) && incident.onsetAt === undefined,
  cure: (incident) => isOngoing(incident) && incident.cure === undefined,
  recovery: (incident) => isOngoing(incident) && incident.cure !== undefined,
} satisfies Record<string, (incident: Incident) => boolean>;

/** Each check throws an `InvariantError`. That a dead process takes no step is checked where steps are made. */
export class Invariants {
  private lastEventAt = 0;
  /** By agent: where its last span ended. */
  private readonly spansEnd: Map<string, number>;
  private readonly doneTasks = new Set<string>();
  /** A task that is about to be completed with its work undone. It may be opened again, or end as lost. */
  private falselyCompleted: string | undefined;

  constructor(
    agents: readonly AgentIdentity[],
    private readonly incidents: readonly Incident[],
  ) {
    this.spansEnd = new Map(agents.map(({ name }) => [name, 0]));
  }

  /** Call this before `incidents` have taken the event in. */
  check(event: RecordEvent): void {
    const { type } = event;
    // These are nearly all of a record, and checking their times would show in the speed of a study.
    if (type === "step" || type === "heartbeat" || type === "status" || type === "inbox" || type === "end") return;
    const { t } = event;
    if (t < this.lastEventAt) throw new InvariantError(`time went back from ${this.lastEventAt} s to ${t} s`);
    this.lastEventAt = t;
    switch (event.type) {
      case "span":
        this.checkSpansReach(event.agent, event.from);
        if (event.to < event.from) throw new InvariantError(`a span of ${event.agent} ends before it begins`);
        this.spansEnd.set(event.agent, event.to);
        return;
      case "task":
        return this.checkTask(event);
      case "false_completion":
        this.falselyCompleted = event.task_id;
        return;
      case "task_lost":
        if (this.doneTasks.has(event.task_id)) throw new InvariantError(`${event.task_id} is both done and lost`);
        return;
      case "injection":
      case "onset":
      case "cure":
      case "recovery": {
        const incident = this.incidents[event.incident];
        if (incident !== undefined && MAY_COME[event.type](incident)) return;
        throw new InvariantError(`the ${event.type} of ${event.fault} on ${event.agent} is out of order`);
      }
    }
  }

  /** Every second of the run must be in exactly one span of each agent. */
  checkEnd(t: number): void {
    for (const agent of this.spansEnd.keys()) this.checkSpansReach(agent, t);
  }

  private checkSpansReach(agent: string, t: number): void {
    const end = this.spansEnd.get(agent);
    if (end !== t) throw new InvariantError(`the spans of ${agent} add up to ${end} s, and not to ${t} s`);
  }

  private checkTask({ task_id: id, status }: TaskEvent): void {
    const { doneTasks } = this;
    if (doneTasks.has(id)) throw new InvariantError(`${id} was done, and is now ${status} again`);
    if (status === "completed" && id !== this.falselyCompleted) doneTasks.add(id);
    if (doneTasks.size > DONE_TASKS_KEPT) doneTasks.delete(doneTasks.values().next().value as string);
    this.falselyCompleted = undefined;
  }
}
