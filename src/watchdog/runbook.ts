import { type Alarm, ALERT_GAP_S } from "../protocol/alarm.js";
import { actions, type Remedy } from "../protocol/control.js";
import type { RunbookStep, WatchdogSpec } from "../protocol/inputs.js";

export interface RemedyRequest extends Remedy {
  agent: string;
  reason: string;
}

/** Progress through the runbook's steps for one agent and diagnosis. */
interface Escalation {
  nextStep: number;
  lastStepAt: number;
  lastAlarmAt: number;
}

/**
 * Answers alarms with remedies. A step is taken once, and only at a tick at which the alarm holds.
 * After a gap long enough to end an alert, an alarm starts again from the first step, unless it is back within
 * `escalateWithin_s` and steps are left.
 */
export class Runbook {
  private readonly escalations = new Map<string, Escalation>();

  constructor(
    private readonly steps: WatchdogSpec["runbook"],
    private readonly escalateWithin_s = 0,
  ) {}

  /**
   * `delay_s` is how late the agent's telemetry is. It extends the wait, since a step's effect shows that much later.
   */
  respond(t: number, alarm: Alarm, delay_s = 0): RemedyRequest[] {
    if (!Object.hasOwn(this.steps, alarm.diagnosis)) return [];
    const key = `${alarm.agent} ${alarm.diagnosis}`;
    let escalation = this.escalations.get(key);
    const steps = this.steps[alarm.diagnosis] ?? [];
    const gap_s = Math.max(ALERT_GAP_S, (escalation?.nextStep ?? 0) < steps.length ? this.escalateWithin_s : 0);
    if (escalation === undefined || t - escalation.lastAlarmAt >= gap_s) {
      escalation = { nextStep: 0, lastStepAt: t, lastAlarmAt: t };
      this.escalations.set(key, escalation);
    }
    escalation.lastAlarmAt = t;

    const remedies: RemedyRequest[] = [];
    for (const step of steps.slice(escalation.nextStep)) {
      const wait_s = escalation.nextStep > 0 && step.after > 0 ? step.after + delay_s : step.after;
      if (t - escalation.lastStepAt < wait_s) break;
      escalation.nextStep++;
      escalation.lastStepAt = t;
      remedies.push({ agent: alarm.agent, action: step.action, reason: alarm.diagnosis, args: argsFor(step, alarm) });
    }
    return remedies;
  }
}

/** The alarm's arguments that the action accepts. The step's own arguments override them. */
function argsFor(step: RunbookStep, alarm: Alarm): Remedy["args"] {
  const accepted = Object.entries(alarm.args ?? {}).filter(([name]) => Object.hasOwn(actions[step.action].args, name));
  return { ...Object.fromEntries(accepted), ...step.args };
}
