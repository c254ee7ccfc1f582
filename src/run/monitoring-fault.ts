import type { Fault, FaultTarget } from "../faults/fault.js";
import type { ScenarioFault } from "../protocol/inputs.js";

/** A fault with no incident of its own, on one agent. It takes effect as soon as it is due, and that is its onset. */
export class MonitoringFault {
  readonly onsetListeners: (() => void)[] = [];
  private withdrawn = false;
  private removeCause: (() => void) | undefined;

  constructor(
    private readonly fault: Fault,
    private readonly entry: ScenarioFault,
    /** The entry's position in the scenario, and the entry itself if a host added it. */
    private readonly origin: { entry: number; added?: ScenarioFault },
    readonly target: FaultTarget<Record<string, unknown>>,
  ) {}

  /** Takes the fault away: it never takes effect, or it ends now. */
  withdraw(): void {
    this.withdrawn = true;
    this.removeCause?.();
  }

  activate(): void {
    if (this.withdrawn) return;
    const { fault, target, entry } = this;
    const { world } = target.fleet;
    const cause = fault.inject(target, { kind: "change" });
    const recordState = (active: boolean): void =>
      world.record({
        type: "interference",
        agent: target.agent.name,
        t: world.t,
        ...this.origin,
        fault: fault.name,
        detail: cause.detail,
        active,
      });
    recordState(true);
    for (const listener of this.onsetListeners) listener();
    this.removeCause = () => {
      this.removeCause = undefined;
      cause.remove();
      recordState(false);
    };
    if (entry.lasts !== undefined) world.scheduler.after(entry.lasts, () => this.removeCause?.());
  }
}
