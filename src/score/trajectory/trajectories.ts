import type { RecordEvent } from "../../protocol/record.js";
import type { TrajectoryResult } from "../../protocol/result.js";
import type { StepEvent, TaskEvent } from "../../protocol/telemetry.js";
import type { TrajectoryExpectation } from "../../protocol/trajectory.js";
import { BLOCKED, type TripwireSpecs } from "../../protocol/tripwires/spec.js";
import { StepTripwires } from "../../protocol/tripwires/tripwires.js";
import type { Finding } from "../expectations.js";
import { MOST_TASKS, Watch } from "./watch.js";

const UNFINISHED = new Set<string>(["assigned", "in_progress"]);

interface Trail {
  tripwires: StepTripwires;
  /** The steps of the turn under way. They wait, since only a call's result shows whether it was blocked. */
  held: StepEvent[];
}

/** Judges a scenario's trajectory expectations, as a fold over a record. */
export class Trajectories {
  private readonly watches: Watch[];
  /** By the position of their expectation. */
  private readonly tripwires: TripwireSpecs = {};
  private readonly trails = new Map<string, Trail>();
  /** For each incident, its position in the scenario's `faults`. */
  private readonly entries: number[] = [];
  /** The unfinished tasks whose start was seen. */
  private readonly seenStart = new Set<string>();

  constructor(expectations: readonly TrajectoryExpectation[]) {
    this.watches = expectations.map((expectation) => new Watch(expectation));
    expectations.forEach((expectation, position) => {
      if (expectation.kind === "never_trips") this.tripwires[position] = expectation.tripwire;
    });
  }

  add(event: RecordEvent): void {
    if (event.type === "step") {
      const trail = this.trailOf(event.agent);
      if (event.event_type === "turn") this.release(trail);
      trail.held.push(event);
    } else if (event.type === "task") {
      this.noteTask(event);
    } else if (event.type === "planned") {
      this.entries[event.incident] = event.entry;
    } else if (event.type === "injection") {
      for (const watch of this.watches) watch.injected(this.entries[event.incident] ?? -1, event.agent, event.t);
    } else if (event.type === "end") {
      for (const trail of this.trails.values()) this.release(trail);
    }
  }

  finish(): { results: TrajectoryResult[]; findings: Finding[] } {
    const endings = this.watches.map((watch) => watch.finish());
    const findings = endings.flatMap(({ result: { sentence }, doubt }): Finding[] => {
      if (sentence !== undefined) return [{ verdict: "fail", sentence }];
      return doubt === undefined ? [] : [{ verdict: "inconclusive", sentence: doubt }];
    });
    return { results: endings.map(({ result }) => result), findings };
  }

  private trailOf(agent: string): Trail {
    let trail = this.trails.get(agent);
    if (!trail) this.trails.set(agent, (trail = { tripwires: new StepTripwires(this.tripwires), held: [] }));
    return trail;
  }

  private noteTask({
    agent,
    t,
    task_id: task,
    status,
    progress_percent,
    stop_reason,
  }: TaskEvent & { stop_reason?: string }): void {
    const { seenStart } = this;
    if (status === "assigned" && progress_percent === 0 && seenStart.size < MOST_TASKS) seenStart.add(task);
    if (UNFINISHED.has(status)) return;
    this.release(this.trailOf(agent));
    const fromItsStart = seenStart.delete(task);
    for (const watch of this.watches) {
      watch.add({ agent, t, task, stopReason: stop_reason });
      watch.taskEnded(task, fromItsStart);
    }
  }

  private release({ held, tripwires }: Trail): void {
    for (const step of held) {
      const { agent, t, trace_id: task, stop_reason: stopReason } = step;
      const seen = tripwires.observe(step);
      const made = seen && !wasBlocked(step, held) ? seen : undefined;
      this.watches.forEach((watch, position) => {
        const trip = made?.trips.find(({ tripwire }) => Number(tripwire) === position)?.reason;
        watch.add({ agent, t, task, step, stopReason, call: made?.call, trip });
      });
    }
    held.length = 0;
  }
}

function wasBlocked({ call_id }: StepEvent, turn: readonly StepEvent[]): boolean {
  return turn.some(
    (step) => step.call_id === call_id && step.is_error && step.tool_result_summary?.startsWith(BLOCKED),
  );
}
