// The truth of an exercise. The host sees it throughout, and the responders only after the end.
import type { ScenarioSpec } from "../../protocol/inputs.js";
import type { FaultDefinition } from "../../protocol/own-fault.js";
import type { ExerciseInputs } from "./own-faults.js";
import type { RecordEvent } from "../../protocol/record.js";
import { IncidentTracker, type ScoredAlert } from "../../score/incident-tracker.js";
import { type ActivityLog, type ActivityEntry, MAX_ACTIVITY_ENTRIES } from "./activity-log.js";
import { RecentValues } from "../../telemetry/sliding-windows.js";

export class HostView {
  readonly scenario: ScenarioSpec;
  readonly ownFaults: FaultDefinition[];
  readonly tracker: IncidentTracker;
  /** What really happened, for the timeline. */
  readonly entries = new RecentValues<ActivityEntry>(MAX_ACTIVITY_ENTRIES);

  constructor(
    inputs: ExerciseInputs,
    readonly seed: number,
  ) {
    this.scenario = inputs.scenario;
    this.ownFaults = inputs.ownFaults ?? [];
    this.tracker = new IncidentTracker(inputs, (alert) => this.addAlert(alert));
  }

  add(event: RecordEvent): void {
    this.tracker.add(event);
    const line = describeTruth(event);
    if (line !== undefined && "agent" in event) this.entries.add({ t: event.t, agent: event.agent, ...line });
  }

  private addAlert({ t, agent, diagnosis, classification }: ScoredAlert): void {
    if (classification !== "false") return;
    this.entries.add({ t, kind: "false alarm", agent, text: `${diagnosis}, while nothing was wrong` });
  }
}

function describeTruth(event: RecordEvent): Pick<ActivityEntry, "kind" | "text"> | undefined {
  switch (event.type) {
    case "injection":
      return { kind: "injection", text: `${event.fault} (${event.detail})` };
    case "onset":
      return { kind: "onset", text: `${event.fault} takes hold` };
    case "cure":
      return { kind: "cure", text: `the cause of ${event.fault} is gone` };
    case "recovery":
      return { kind: "recovery", text: `useful work again after ${event.fault}` };
    case "interference":
      if (event.active) return { kind: "injection", text: `${event.fault} (${event.detail})` };
      return { kind: "cure", text: `${event.fault} has ended` };
  }
  return undefined;
}

/** The truth merged with the responders' activity, oldest first. */
export function mergeTimeline(hostView: HostView, activity: ActivityLog): ActivityEntry[] {
  return [...activity.entries, ...hostView.entries.values].sort((a, b) => a.t - b.t);
}
