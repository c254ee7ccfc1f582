// A comparison over all its scenarios together, in words, alike in the terminal, Markdown and the page.
import { formatList } from "../../text/format.js";
import { STAKE_NAMES, STAKES, type Effect, type Effects, type StakeName } from "./effects.js";
import { formatAmount, formatDifference, formatEstimate, withUnit } from "../../study/format.js";

export const POOLED_TITLE = "All scenarios together";
export const POOLED_HEAD = ["baseline", "candidate", "difference (95%)", "change"];
const STRICTER_TEST =
  "An interval that excludes zero is not enough: a stricter test of all the figures together decides, and it needs more seeds.";

const PHRASES: Partial<Record<StakeName, Record<"better" | "worse", string>>> = {
  mttr_s: { better: "recovers sooner", worse: "recovers later" },
  useful_work: { better: "does more useful work", worse: "does less useful work" },
  tasks_lost: { better: "loses fewer tasks", worse: "loses more tasks" },
  wasted_tokens: { better: "wastes fewer tokens", worse: "wastes more tokens" },
};

/** Such as `recovers sooner`, for each figure that changed in this way. */
export function phrasesOf(effects: Record<StakeName, Pick<Effect, "change">>, change: "better" | "worse"): string[] {
  return STAKE_NAMES.flatMap((name) => (effects[name].change === change ? (PHRASES[name]?.[change] ?? []) : []));
}

export function describePooled(effects: Effects): string {
  const clauses = [phrasesOf(effects, "better"), phrasesOf(effects, "worse")].map(formatList).filter(Boolean);
  const verdict =
    clauses.length === 0
      ? "Over all scenarios, no change in recovery time or lost work is established."
      : `Over all scenarios, the candidate ${clauses.join(", but ")}.`;
  const undecided = STAKE_NAMES.some((name) => PHRASES[name] !== undefined && onlyLeans(effects[name]));
  return undecided ? `${verdict} ${STRICTER_TEST}` : verdict;
}

function onlyLeans({ change, difference: { low, high } }: Effect): boolean {
  return change === "none" && ((low ?? 0) > 0 || (high ?? 0) < 0);
}

export function pooledRows(effects: Effects): { name: StakeName; cells: string[] }[] {
  return STAKE_NAMES.filter((name) => effects[name].difference.value !== null).map((name) => {
    const { label, unit } = STAKES[name];
    const { baseline, candidate, difference, change } = effects[name];
    const sides = [baseline, candidate].map((value) => formatAmount(value, unit));
    const figures = [...sides, formatEstimate(difference, unit, formatDifference)];
    return { name, cells: [withUnit(label, unit), ...figures, change === "none" ? "" : change] };
  });
}
