import type { Fault, Site } from "../faults/fault.js";
import type { ScenarioFault } from "../protocol/inputs.js";

/** A fault with no incident of its own, on one agent. It takes effect as it falls due, and that is its onset. */
export class Masking {
  readonly followers: (() => void)[] = [];

  constructor(
    private readonly fault: Fault,
    private readonly entry: ScenarioFault,
    readonly site: Site<Record<string, unknown>>,
  ) {}

  fallDue(): void {
    const { fault, site, entry } = this;
    const { world } = site.fleet;
    const cause = fault.inject(site, { kind: "change" });
    const note = (active: boolean): void =>
      world.note({
        type: "interference",
        agent: site.agent.name,
        t: world.t,
        fault: fault.name,
        detail: cause.detail,
        active,
      });
    note(true);
    for (const follow of this.followers) follow();
    if (entry.lasts === undefined) return;
    world.scheduler.after(entry.lasts, () => {
      cause.lift();
      note(false);
    });
  }
}
