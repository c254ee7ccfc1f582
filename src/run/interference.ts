import type { Fault, Site } from "../faults/fault.js";
import type { ScenarioFault } from "../protocol/inputs.js";

/** A fault with no incident of its own, on one agent. It takes effect as it falls due, and that is its onset. */
export class Masking {
  readonly followers: (() => void)[] = [];
  private withdrawn = false;
  private lift: (() => void) | undefined;

  constructor(
    private readonly fault: Fault,
    private readonly entry: ScenarioFault,
    /** Where the entry stands, and the entry itself if a host added it. */
    private readonly origin: { entry: number; added?: ScenarioFault },
    readonly site: Site<Record<string, unknown>>,
  ) {}

  /** Takes the fault away: it never takes effect, or it ends now. */
  withdraw(): void {
    this.withdrawn = true;
    this.lift?.();
  }

  fallDue(): void {
    if (this.withdrawn) return;
    const { fault, site, entry } = this;
    const { world } = site.fleet;
    const cause = fault.inject(site, { kind: "change" });
    const note = (active: boolean): void =>
      world.note({
        type: "interference",
        agent: site.agent.name,
        t: world.t,
        ...this.origin,
        fault: fault.name,
        detail: cause.detail,
        active,
      });
    note(true);
    for (const follow of this.followers) follow();
    this.lift = () => {
      this.lift = undefined;
      cause.lift();
      note(false);
    };
    if (entry.lasts !== undefined) world.scheduler.after(entry.lasts, () => this.lift?.());
  }
}
