import type { RecordEvent } from "../../protocol/record.js";
import type { TrajectoryResult } from "../../protocol/result.js";
import type { StepEvent, TaskEvent } from "../../protocol/telemetry.js";
import type { TrajectoryExpectation } from "../../protocol/trajectory.js";
import type { TripwireSpecs } from "../../protocol/tripwires.js";
import { AgentTripwires } from "../../watchdog/tripwires/check-calls.js";
import type { ExpectationFinding } from "../expectations.js";
import type { Incident } from "../incident.js";
import { MAX_TRACKED_TASKS, ExpectationMonitor } from "./expectation-monitor.js";

/** Checks a scenario's trajectory expectations in one pass over a record. */
export class TrajectoryScorer {
  private readonly monitors: ExpectationMonitor[];
  /** Keyed by the position of the expectation that each belongs to. */
  private readonly tripwireSpecs: TripwireSpecs = {};
  private readonly tripwiresByAgent = new Map<string, AgentTripwires>();
  /** The unfinished tasks whose start was seen. */
  private readonly startedTasks = new Set<string>();

  constructor(
    expectations: readonly TrajectoryExpectation[],
    private readonly incidents: readonly Incident[],
  ) {
    this.monitors = expectations.map((expectation) => new ExpectationMonitor(expectation));
    expectations.forEach((expectation, position) => {
      if (expectation.kind === "never_trips") this.tripwireSpecs[position] = expectation.tripwire;
    });
  }

  add(event: RecordEvent): void {
    if (event.type === "step") {
      this.noteStep(event);
    } else if (event.type === "task") {
      this.noteTask(event);
    } else if (event.type === "injection") {
      for (const monitor of this.monitors)
        monitor.noteInjection(this.incidents[event.incident]?.entry ?? -1, event.agent, event.t);
    }
  }

  finish(): { results: TrajectoryResult[]; findings: ExpectationFinding[] } {
    const outcomes = this.monitors.map((monitor) => monitor.finish());
    const findings = outcomes.flatMap(({ result: { sentence }, inconclusiveReason }): ExpectationFinding[] => {
      if (sentence !== undefined) return [{ verdict: "fail", sentence }];
      return inconclusiveReason === undefined ? [] : [{ verdict: "inconclusive", sentence: inconclusiveReason }];
    });
    return { results: outcomes.map(({ result }) => result), findings };
  }

  private noteStep(step: StepEvent): void {
    const { agent, t, trace_id: task, stop_reason: stopReason } = step;
    let tripwires = this.tripwiresByAgent.get(agent);
    if (!tripwires) this.tripwiresByAgent.set(agent, (tripwires = new AgentTripwires(this.tripwireSpecs)));
    const observed = tripwires.observe(step);
    this.monitors.forEach((monitor, position) => {
      const tripReason = observed?.trips.find(({ tripwire }) => Number(tripwire) === position)?.reason;
      monitor.add({ agent, t, task, step, stopReason, call: observed?.call, tripReason });
    });
  }

  private noteTask({ agent, t, task_id: task, status, progress_percent, stop_reason }: TaskEvent): void {
    const { startedTasks } = this;
    if (status === "assigned" && progress_percent === 0 && startedTasks.size < MAX_TRACKED_TASKS)
      startedTasks.add(task);
    if (status !== "completed" && status !== "stopped") return;
    const sawStart = startedTasks.delete(task);
    for (const monitor of this.monitors) {
      monitor.add({ agent, t, task, stopReason: stop_reason });
      monitor.endTask(task, sawStart);
    }
  }
}
