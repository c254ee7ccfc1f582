// A running exercise, and all that its host and responders can do to it.
import { InputError } from "../../protocol/errors.js";
import type { Remedy } from "../../protocol/control.js";
import type { FleetSpec, ScenarioFault } from "../../protocol/inputs.js";
import type { ExerciseEvent, RecordEvent, ResponseEvent } from "../../protocol/record.js";
import type { LiveEngine } from "../../run/live-engine.js";
import type { RunControls, RunObserver } from "../../run/run.js";
import type { ExerciseInputs } from "./own-faults.js";
import { HostView } from "./host-view.js";
import { ActivityLog, type DeclaredDiagnosis } from "./activity-log.js";
import { DashboardState } from "../../telemetry/dashboard-state.js";

/** `ending` lasts while the servers are stopped and the debrief is written. */
export type ExercisePhase = "starting" | "running" | "paused" | "ending" | "ended";

/** All that a responder may know before the end. Responders' pages are rendered only from this. */
export interface ResponderView {
  phase: ExercisePhase;
  t: number;
  duration_s: number;
  speed: number;
  briefing: string | undefined;
  /** Of the team's own faults only the names, since the rest would give their cures away. */
  ownDiagnoses: string[];
  monitor: DashboardState;
  activity: ActivityLog;
}

/** The request is valid, but not in the exercise's current state. */
export class ExerciseStateError extends Error {}

type WithoutTime<Event> = Event extends unknown ? Omit<Event, "t"> : never;

export class Exercise implements RunObserver {
  readonly fleet: FleetSpec;
  readonly hostView: HostView;
  private readonly monitor: DashboardState;
  private readonly activity = new ActivityLog();
  private phase: ExercisePhase = "starting";
  private controls: RunControls | undefined;
  private resumeClock: (() => void) | undefined;

  constructor(
    inputs: ExerciseInputs,
    seed: number,
    private readonly engine: LiveEngine,
  ) {
    this.fleet = inputs.fleet;
    this.hostView = new HostView(inputs, seed);
    this.monitor = new DashboardState(inputs.fleet.agents);
    engine.broker.bus.onTelemetry((event) => this.monitor.add(event));
  }

  get responderView(): ResponderView {
    const { phase, monitor, activity, engine } = this;
    const { duration: duration_s, briefing } = this.hostView.scenario;
    const t = Math.round(Math.max(0, engine.scheduler.now) * 1000) / 1000;
    const ownDiagnoses = this.hostView.ownFaults.map(({ name }) => name);
    return { phase, t, duration_s, speed: engine.clock.speed, briefing, ownDiagnoses, monitor, activity };
  }

  begin(controls: RunControls): void {
    this.controls = controls;
    this.phase = "running";
  }

  finish(): void {
    this.phase = "ended";
  }

  onEvent(event: RecordEvent): void {
    this.activity.add(event);
    this.hostView.add(event);
    if (event.type === "end") this.phase = "ending";
  }

  /** A declared diagnosis is an alarm like a detector's, and so is repeated at every tick. */
  onTick(): void {
    for (const declaration of this.activity.declarations) this.raiseAlarm(declaration);
  }

  declare(name: string, agents: string[], diagnosis: string, reason: string): void {
    this.requireInProgress();
    for (const agent of agents.filter((each) => !this.activity.isDeclared(each, diagnosis))) {
      const declaration = { t: this.responderView.t, agent, diagnosis, reason, name };
      this.activity.declare(declaration);
      this.raiseAlarm(declaration);
    }
  }

  withdraw(name: string, agents: string[], diagnosis: string): void {
    this.requireInProgress();
    const declared = agents.filter((agent) => this.activity.isDeclared(agent, diagnosis));
    if (declared.length === 0) throw new InputError(`${diagnosis} is not declared for ${agents.join(", ")}.`);
    for (const agent of declared) {
      this.activity.withdraw(agent, diagnosis);
      this.record({ type: "withdrawal", agent, diagnosis, name });
    }
  }

  /** Publishes the remedy over NATS, as any other client would. */
  sendRemedy(name: string, agents: string[], { action, args }: Remedy): void {
    this.requireInProgress();
    for (const agent of agents) this.engine.broker.bus.send("control", agent, { action, args, name });
  }

  addNote(name: string, text: string): void {
    this.record({ type: "note", name, text });
  }

  giveHint(text: string): void {
    this.record({ type: "hint", text });
  }

  inject(entry: ScenarioFault): void {
    const controls = this.requireInProgress();
    this.engine.clock.post(() => controls.inject(entry));
  }

  setPaused(paused: boolean): void {
    this.requireInProgress();
    if (paused === (this.phase === "paused")) return;
    this.phase = paused ? "paused" : "running";
    // The pause and resume events are both posted while the clock is stopped, so they have the same time.
    if (paused) this.resumeClock = this.engine.clock.pause();
    this.record({ type: "pause", paused });
    if (!paused) this.resumeClock?.();
  }

  stop(): void {
    const controls = this.requireInProgress();
    this.phase = "ending";
    this.engine.clock.post(() => controls.stop());
  }

  private raiseAlarm({ agent, diagnosis, reason, name }: DeclaredDiagnosis): void {
    const { bus, server } = this.engine.broker;
    if (server.up) bus.send("alarm", agent, { agent, diagnosis, reason, name });
    // While the broker is down the alarm is recorded directly, like a detector's.
    // Otherwise nobody could diagnose an outage.
    else if (this.phase !== "ending") this.record({ type: "alarm", agent, diagnosis, reason, by: "human", name });
  }

  private record(event: WithoutTime<ExerciseEvent | ResponseEvent>): void {
    const controls = this.requireInProgress();
    this.engine.clock.post(() => controls.record({ ...event, t: this.responderView.t }));
  }

  private requireInProgress(): RunControls {
    if (this.controls === undefined) throw new ExerciseStateError("The exercise has not begun yet.");
    if (this.phase === "ending" || this.phase === "ended") throw new ExerciseStateError("The exercise is over.");
    return this.controls;
  }
}
