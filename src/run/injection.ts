import { type Cause, type Fault, modeOf, type Site } from "../faults/fault.js";
import type { Moment } from "../fleet/agent/lifecycle.js";
import type { Remedy } from "../protocol/control.js";
import type { ScenarioFault } from "../protocol/inputs.js";
import type { Healer } from "../protocol/record.js";

/** A cause that ends this soon after someone acted was ended by them. Infrastructure takes a moment to answer. */
const CREDIT_S = 5;
/** Whoever knows the cure sends it again after this long, since an agent that is restarting or hung refuses it. */
export const CURE_RETRY_S = 120;

/** One fault on one agent: it waits for its opportunity, and then writes down the truth about it. */
export class Planting {
  /** Called at the onset. */
  readonly followers: (() => void)[] = [];
  /** The plantings that it has spread to or come from, itself among them. */
  kin: Planting[] = [this];
  private stage: "planned" | "injected" | "cured" | "over" = "planned";
  private cause: Cause | undefined;
  private injectedAt: number | undefined;
  private onsetAt: number | undefined;
  private lastIntervention: { by: Healer; t: number } | undefined;
  private stopWatching: (() => void) | undefined;

  constructor(
    private readonly incident: number,
    readonly fault: Fault,
    private readonly entry: ScenarioFault,
    readonly site: Site<Record<string, unknown>>,
    private readonly lastChanceAt: number,
  ) {}

  /** Whether it has had its onset and no recovery yet. */
  get open(): boolean {
    return this.onsetAt !== undefined && this.stage !== "over";
  }

  /** Since when the run has been waiting for its onset, or for its recovery. A late onset must not pass for none. */
  get awaitedSince(): number | undefined {
    return this.stage === "planned" || this.stage === "over" ? undefined : (this.onsetAt ?? this.injectedAt);
  }

  get causePresent(): boolean {
    return this.stage === "injected";
  }

  /** What would end the incident now. Empty if it needs nothing, or only time. */
  get cure(): Remedy[] {
    if (this.stage === "cured" && this.cause?.damaged?.() === true) return this.cause.repair ?? [];
    if (!this.causePresent) return [];
    return this.cause?.cure ?? modeOf(this.fault, this.entry.with).cures[0]?.map((action) => ({ action })) ?? [];
  }

  plan(entry: number, added: boolean): void {
    this.site.fleet.world.note({ type: "planned", ...this.about(), entry, ...(added && { added: this.entry }) });
  }

  /** Takes the fault away: it is never injected, or its cause ends now. */
  withdraw(): void {
    if (this.stage === "planned") this.finish();
    else for (const planting of this.kin) planting.lift();
  }

  fallDue(): void {
    if (this.stage === "over") return;
    this.stopWatching = this.site.agent.moments.watch((moment) => this.meet(moment));
    this.meet({ kind: "change" });
  }

  private meet(moment: Moment): void {
    const { world } = this.site.fleet;
    if (this.stage === "planned") this.tryToInject(moment);
    const { cause } = this;
    if (cause === undefined) return;
    // A remedy gets no credit for a cause that had gone before it, and keeps its claim however slow the broker is.
    if (moment.kind === "intervention" && !(moment.beginning && !cause.present()))
      this.lastIntervention = { by: moment.by, t: moment.beginning ? Infinity : world.t };

    if (
      this.stage === "injected" &&
      cause.present() &&
      (cause.strikes?.(moment) ?? true) &&
      this.onsetAt === undefined
    ) {
      this.onsetAt = world.t;
      world.note({ type: "onset", ...this.about() });
      for (const follow of this.followers) follow();
    }
    if (this.stage === "injected" && !cause.present()) {
      this.stage = "cured";
      const by = this.healer();
      world.note({ type: "cure", ...this.about(), by });
      if (this.onsetAt === undefined) this.finish();
      // Whoever ends a cause that several agents share has ended it for all of them.
      for (const other of this.kin) {
        if (!other.causePresent || other.cause?.present() !== false) continue;
        other.meet(by === "itself" ? { kind: "change" } : { kind: "intervention", by });
      }
    }
    if (this.stage === "cured" && moment.kind === "progress" && cause.damaged?.() !== true) {
      world.note({ type: "recovery", ...this.about() });
      this.finish();
    }
  }

  private tryToInject(moment: Moment): void {
    const { site, fault } = this;
    const { world } = site.fleet;
    if (world.t > this.lastChanceAt) return this.finish();
    if (!fault.opportunity(site, moment)) return;
    const cause = fault.inject(site, moment);
    this.cause = cause;
    this.stage = "injected";
    this.injectedAt = world.t;
    world.note({ type: "injection", ...this.about(), detail: cause.detail });
    if (this.entry.lasts === undefined) return;
    world.scheduler.after(this.entry.lasts, () => this.lift());
  }

  private lift(): void {
    if (!this.causePresent) return;
    this.lastIntervention = undefined;
    this.cause?.lift();
    this.meet({ kind: "change" });
  }

  private healer(): Healer {
    const last = this.lastIntervention;
    return last !== undefined && this.site.fleet.world.t - last.t <= CREDIT_S ? last.by : "itself";
  }

  private finish(): void {
    this.stage = "over";
    this.stopWatching?.();
  }

  private about(): { agent: string; t: number; incident: number; fault: string } {
    return { agent: this.site.agent.name, t: this.site.fleet.world.t, incident: this.incident, fault: this.fault.name };
  }
}
