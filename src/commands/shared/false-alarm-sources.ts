import { formatNumber } from "../../text/format.js";

const MAX_SOURCES_NAMED = 6;

/** Such as `denials (3), stale-git (1)`. Empty when there was no false alarm. */
export function describeSources(counts: Record<string, number> = {}): string {
  const all = Object.entries(counts).sort(([, one], [, other]) => other - one);
  const named = all.slice(0, MAX_SOURCES_NAMED).map(([source, count]) => `${source} (${formatNumber(count)})`);
  return [...named, ...(all.length > named.length ? [`and ${all.length - named.length} more`] : [])].join(", ");
}
