import { describe, expect, it } from "vitest";
import { Random } from "../../../src/sim/random.js";
import { rankDefences } from "../../../src/commands/compare/ablation/ranking.js";
import { pooledEffects } from "../../../src/commands/compare/pooled-effects.js";
import { describePooled } from "../../../src/commands/compare/pooled-effects-text.js";
import { incident, PREVENTED, runs } from "../../study/fake-runs.js";

const SEEDS = 30;
const SCENARIOS = ["one", "two", "healthy"];

/** `changes` has, by scenario, what is different with the defence. */
function defence(name: string, changes: Record<string, (seed: number) => object> = {}) {
  const pairs = SCENARIOS.map((scenario) => {
    const healthy = scenario === "healthy";
    const usual = { incidents: healthy ? [] : [incident()] };
    const changed = changes[scenario];
    const candidate = runs(SEEDS, (seed) => ({ ...usual, ...(changed && { ...changed(seed), fingerprint: "other" }) }));
    return { scenario, healthy, baseline: runs(SEEDS, () => usual), candidate };
  });
  return { defence: name, pairs };
}

const recovering = (recover_s: number) => ({ incidents: [incident({ recover_s })] });

describe("the ranking of defences", () => {
  const ranking = rankDefences([
    defence("dear", { one: () => recovering(10), healthy: () => ({ useful_work: 0.6 }) }),
    defence("idle"),
    defence("lucky", { one: (seed) => recovering(seed <= 2 ? 0 : 200) }),
    defence("saves-tasks", { two: () => ({ useful_work: 0.8 }) }),
    defence("quick", { one: () => recovering(150), two: () => recovering(100) }),
    defence("prevents", {
      one: () => ({ incidents: [incident(PREVENTED)], useful_work: 0.75 }),
      healthy: () => ({ useful_work: 0.69 }),
    }),
  ]);
  const named = (name: string) => ranking.find((one) => one.defence === name)!;

  it("goes by recovery time and then by useful work, with what is not shown to buy anything last", () => {
    expect(ranking.map((one) => `${one.defence}: ${one.standing}`)).toEqual([
      "prevents: trade-off",
      "quick: gain",
      "saves-tasks: gain",
      "lucky: unclear",
      "idle: unused",
      "dear: cost",
    ]);
  });

  it("counts a prevented incident as 0 s, and gives the price on healthy", () => {
    expect(named("prevents").pooled.mttr_s).toMatchObject({ without: 200, with: 100, change: "better" });
    expect(named("prevents").healthy.useful_work).toMatchObject({ difference: { value: -0.01 }, change: "worse" });
  });

  it("names the scenario in which each matters most, and none on the word of two seeds", () => {
    expect(named("quick").matters_most).toMatchObject({ scenario: "two", metric: "mttr_s", with: 100 });
    expect(named("saves-tasks").matters_most).toMatchObject({ scenario: "two", metric: "useful_work" });
    expect(named("lucky").matters_most).toBeNull();
  });

  it("names the scenario where it helps on every seed, also when one long incident holds most of the gain", () => {
    const { pairs } = defence("steady", { one: () => ({ incidents: [incident(PREVENTED)] }) });
    const baseline = runs(SEEDS, (seed) => recovering(seed === 1 ? 2700 : 30 + seed));
    const [steady] = rankDefences([{ defence: "steady", pairs: pairs.with(0, { ...pairs[0]!, baseline }) }]);
    expect(steady!.matters_most).toMatchObject({ scenario: "one", metric: "mttr_s", with: 0 });
  });

  it("still shows a gain in one scenario among fifty", () => {
    const [helped, other] = defence("narrow", { one: () => recovering(0) }).pairs;
    const pairs = [helped!, ...Array.from({ length: 49 }, () => other!)];
    const [narrow] = rankDefences([{ defence: "narrow", pairs }]);
    expect(narrow).toMatchObject({ standing: "gain", pooled: { mttr_s: { difference: { value: -4 } } } });
  });

  it("seldom finds a gain among many defences that only add noise", () => {
    const falseGains = Array.from({ length: 10 }, (_, trial) => {
      const { next } = new Random("noise", trial);
      const noise = () => ({ ...recovering(100 + 200 * next()), useful_work: 0.65 + next() / 10 });
      const noisy = Array.from({ length: 17 }, (_, position) => defence(`${position}`, { one: noise }));
      return rankDefences(noisy).some(({ standing }) => standing === "gain" || standing === "trade-off");
    });
    expect(falseGains.filter(Boolean).length).toBeLessThanOrEqual(1);
  });
});

describe("a comparison over all scenarios", () => {
  it("says what is better and what is worse, and passes no judgement on dollars", () => {
    const { pairs } = defence("mixed", { one: () => ({ ...recovering(50), tasks_lost: 1, cost_usd: 4 }) });
    const pooled = pooledEffects(pairs);
    expect(pooled.cost_usd).toMatchObject({ baseline: 1, candidate: 2, change: "none" });
    expect(describePooled(pooled)).toBe("Over all scenarios, the candidate recovers sooner, but loses more tasks.");
  });
});
