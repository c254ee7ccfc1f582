// What a result holds on why a figure got worse.
import type { ChangedPart, Section, Sides } from "./changed-parts.js";
import type { Phase, Phases } from "./recovery-phases.js";

/** What a rule, tripwire, detector or runbook entry did on one side. */
export interface Firing {
  /** Those that it had a part in. */
  incidents: number;
  /** The mean time to its first alarm in them. Null for a runbook entry. */
  detect_s: number | null;
  false_alarms: number;
  /** Only where the sides' differ. */
  diagnosis?: string;
}

export interface FiredDifferently extends Sides<Firing> {
  section: Exclude<Section, "params">;
  name: string;
  /** Null if only params that it reads have changed. */
  change: ChangedPart["change"] | null;
  /** The changed params that it reads. */
  params: string[];
}

export interface Why {
  /** All of the below, in sentences. */
  reasons: string[];
  /** The largest difference first. */
  fired_differently: FiredDifferently[];
  /** Only for `mttr_s`. */
  phases?: Phases;
  phase_that_grew?: Phase;
}
