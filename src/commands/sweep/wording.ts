// The sentences that a sweep's terminal output and page share.
import { formatCount } from "../../text/format.js";
import type { HistoryPoint } from "./points.js";
import type { SweepResult } from "./sweep.js";

/** True if history gave the verdict, which more seeds would then not change. */
export function restsOnHistory({ seeds, verdict, best }: SweepResult): boolean {
  return seeds === 0 || (verdict === "inconclusive" && best?.confirmed.history?.budget === verdict);
}

export function explainHistoryVerdict({ verdict, budget }: SweepResult, subject: string): string {
  const allowed = `the budget of ${formatCount(budget, "false alarm")} per agent-day`;
  return verdict === "pass"
    ? `${subject} is within ${allowed} on this history.`
    : `${subject} seems to be within ${allowed}, but this history is too short to show it.`;
}

export const UNCONFIRMED_NOTE =
  "The best point was chosen on this history, which flatters its figures. Check it on other history.";

export const HISTORY_UNITS_NOTE =
  "On history, false alarms are episodes per agent-day of healthy work, and a miss counts as the incident's length plus 2m.";

export const describeFound = ({ found, incidents }: HistoryPoint): string => `${found} of ${incidents}`;
