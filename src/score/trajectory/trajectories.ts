import type { RecordEvent } from "../../protocol/record.js";
import type { TrajectoryResult } from "../../protocol/result.js";
import type { StepEvent, TaskEvent } from "../../protocol/telemetry.js";
import type { TrajectoryExpectation } from "../../protocol/trajectory.js";
import type { TripwireSpecs } from "../../protocol/tripwires.js";
import { AgentTripwires } from "../../watchdog/tripwires/tripwires.js";
import type { Finding } from "../expectations.js";
import type { Incident } from "../incident.js";
import { MOST_TASKS, Watch } from "./expectation.js";

/** Judges a scenario's trajectory expectations, as a fold over a record. */
export class Trajectories {
  private readonly watches: Watch[];
  /** By the position of their expectation. */
  private readonly tripwires: TripwireSpecs = {};
  private readonly agents = new Map<string, AgentTripwires>();
  /** The unfinished tasks whose start was seen. */
  private readonly seenStart = new Set<string>();

  constructor(
    expectations: readonly TrajectoryExpectation[],
    private readonly incidents: readonly Incident[],
  ) {
    this.watches = expectations.map((expectation) => new Watch(expectation));
    expectations.forEach((expectation, position) => {
      if (expectation.kind === "never_trips") this.tripwires[position] = expectation.tripwire;
    });
  }

  add(event: RecordEvent): void {
    if (event.type === "step") {
      this.noteStep(event);
    } else if (event.type === "task") {
      this.noteTask(event);
    } else if (event.type === "injection") {
      for (const watch of this.watches)
        watch.injected(this.incidents[event.incident]?.entry ?? -1, event.agent, event.t);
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

  private noteStep(step: StepEvent): void {
    const { agent, t, trace_id: task, stop_reason: stopReason } = step;
    let tripwires = this.agents.get(agent);
    if (!tripwires) this.agents.set(agent, (tripwires = new AgentTripwires(this.tripwires)));
    const seen = tripwires.observe(step);
    this.watches.forEach((watch, position) => {
      const trip = seen?.trips.find(({ tripwire }) => Number(tripwire) === position)?.reason;
      watch.add({ agent, t, task, step, stopReason, call: seen?.call, trip });
    });
  }

  private noteTask({ agent, t, task_id: task, status, progress_percent, stop_reason }: TaskEvent): void {
    const { seenStart } = this;
    if (status === "assigned" && progress_percent === 0 && seenStart.size < MOST_TASKS) seenStart.add(task);
    if (status !== "completed" && status !== "stopped") return;
    const fromItsStart = seenStart.delete(task);
    for (const watch of this.watches) {
      watch.add({ agent, t, task, stopReason: stop_reason });
      watch.taskEnded(task, fromItsStart);
    }
  }
}
