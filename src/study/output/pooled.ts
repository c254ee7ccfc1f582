// A comparison over all its scenarios together, in words, alike in the terminal, Markdown and the page.
import { STAKE_NAMES, STAKES, type Effect, type Effects, type StakeName } from "../effects.js";
import { formatAmount, formatDifference, formatEstimate, listed, withUnit } from "./format.js";

export const POOLED_TITLE = "All scenarios together";
export const POOLED_HEAD = ["baseline", "candidate", "difference (95%)", "change"];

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
  const clauses = [phrasesOf(effects, "better"), phrasesOf(effects, "worse")].map(listed).filter(Boolean);
  if (clauses.length === 0) return "Over all scenarios, neither recovery time nor lost work measurably changed.";
  return `Over all scenarios, the candidate ${clauses.join(", but ")}.`;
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
