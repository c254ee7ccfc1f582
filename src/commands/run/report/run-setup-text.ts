// Describes a run's inputs and engine, and what its forks changed.
import type { Fork, RecordHeader } from "../../../protocol/record.js";
import { changesOf, formatForkChange } from "../../shared/fork-diff.js";
import { formatClock, formatList } from "../../../text/format.js";

const MAX_CHANGES_SHOWN = 6;

export function describeSetup({ seed, scenario, watchdog, fleet, engine, forks = [] }: RecordHeader): string {
  const real = [engine.broker === "nats" && "NATS", engine.cluster !== "embedded" && "Kubernetes"].filter(
    (part) => part !== false,
  );
  const parts =
    real.length === 0
      ? "Embedded engine: every part is simulated."
      : `Live at ${engine.speed}× speed, with real ${formatList(real)}; the rest is simulated.`;
  const forked = forks.map(({ from_s, draws, before }, position) => {
    const changes = describeChanges(before, forks[position + 1]?.before ?? { scenario, fleet, watchdog });
    const fresh = draws === undefined ? "" : `, with fresh draws ${draws},`;
    return `Forked at ${formatClock(from_s)}${fresh} from a run with watchdog ${before.watchdog.name} and fleet ${before.fleet.name}. ${changes} `;
  });
  return `Seed ${seed}, watchdog ${watchdog.name}, fleet ${fleet.name}. ${forked.join("")}${parts}`;
}

function describeChanges(before: Fork["before"], after: Fork["before"]): string {
  const changes = changesOf(before, after, true).map(formatForkChange);
  if (changes.length === 0) return "The fork changed no setting.";
  const more = changes.length > MAX_CHANGES_SHOWN ? [`and ${changes.length - MAX_CHANGES_SHOWN} more`] : [];
  return `The fork changed ${[...changes.slice(0, MAX_CHANGES_SHOWN), ...more].join("; ")}.`;
}
