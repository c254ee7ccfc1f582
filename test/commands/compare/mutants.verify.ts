// The gate against seeded mutants of `default`, and against harmless changes.
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { compare, finishCompare, planCompare } from "../../../src/commands/compare/compare.js";
import { roundsOf } from "../../../src/commands/compare/early-stopping.js";
import { changedParts } from "../../../src/commands/compare/gate/changed-parts.js";
import { explainVerdict } from "../../../src/commands/compare/gate/findings-text.js";
import type { Inputs } from "../../../src/protocol/inputs.js";
import { FinishedRuns } from "../../../src/study/finished-runs.js";
import type { PlannedScenario, Study } from "../../../src/study/plan.js";
import { scratchFile, seedsFrom } from "../../support/runs.js";
import { drawMutants, MutantRunner, WRITTEN } from "./mutants.js";
import { gate } from "./resampling.js";

const MUTANTS = drawMutants(Number(process.env.GATE_MUTANTS ?? 40), Number(process.env.GATE_MUTANT_SEED ?? 1));
const SCENARIOS = (process.env.GATE_SCENARIOS ?? "all").split(",");
/** Apart from the gate's own. */
const LARGER_SEEDS = seedsFrom(10_001, Number(process.env.GATE_POOL_SEEDS ?? 900));
/** The larger study has `healthy`, and each scenario where the mutated part met its own fault, or this share of runs. */
const MIN_SHARE_OF_RUNS = 0.05;

const armsOf = ({ arms }: Study, { sides }: PlannedScenario) => sides.map(({ arm }) => arms[arm] as Inputs);

describe("a mutant of default", () => {
  const verdicts = { pass: 0, inconclusive: 0, fail: 0, "passed, though worse": 0 };
  let runner: MutantRunner;
  beforeAll(() => void (runner = new MutantRunner(MUTANTS)));
  afterAll(async () => {
    await runner.close();
    console.log(`${MUTANTS.length} mutants:`, verdicts, "Runs made:", runner.made);
  });

  /** What `compare` would have run and said, with its rule for stopping early. */
  async function runGate(mutant: string, scenarios: string[]) {
    const study = planCompare(scenarios, { set: [mutant] });
    const runs = new FinishedRuns();
    for (const seedsOf of roundsOf(study.plan, runs)) {
      const fill = async (scenario: PlannedScenario) => {
        const [before, after] = scenario.sides.map(({ arm }) => arm) as [number, number];
        const seeds = seedsOf(before).filter((seed) => !runs.has(before, seed));
        const { baseline, candidate } = await runner.pair(mutant, armsOf(study, scenario), seeds);
        for (const run of baseline) runs.add(before, run);
        for (const run of candidate) runs.add(after, run);
      };
      await Promise.all(study.plan.scenarios.map(fill));
    }
    return { study, runs, result: await finishCompare(study, runs) };
  }

  function scenariosWhereItActs(study: Study, runs: FinishedRuns) {
    const [baseline, candidate] = armsOf(study, study.plan.scenarios[0]!).map(({ watchdog }) => watchdog);
    const parts = changedParts({ baseline: baseline!, candidate: candidate! });
    const sources = parts.flatMap((part) => Object.values(part.sources).flat());
    const entries = parts.filter(({ section }) => section === "runbook");
    const ownFaults = [...sources.map(({ diagnosis }) => diagnosis), ...entries.map(({ name }) => name)];
    const actsIn = ({ diagnoses, detect_s_by_source }) =>
      sources.some(({ name }) => name in detect_s_by_source) || entries.some(({ name }) => diagnoses.includes(name));
    return study.plan.scenarios.filter(({ inputs, sides }) => {
      const all = sides.flatMap(({ arm }) => runs.get(arm, runs.seedsOf(arm)));
      const acting = all.filter(({ incidents }) => incidents.some(actsIn));
      const metOwnFault = acting.some(({ incidents }) => incidents.some(({ fault }) => ownFaults.includes(fault)));
      return inputs.scenario.name === "healthy" || metOwnFault || acting.length >= MIN_SHARE_OF_RUNS * all.length;
    });
  }

  /** Checks the short cut itself: a run that was taken from the baseline is what the mutant's own would have been. */
  async function expectSharedRunsAlike(study: Study, runs: FinishedRuns, scenarios: PlannedScenario[]) {
    for (const scenario of scenarios) {
      const { arm } = scenario.sides[1]!;
      const seeds = runs.seedsOf(arm).slice(0, 3);
      expect(await runner.run(armsOf(study, scenario)[1]!, seeds)).toEqual(runs.get(arm, seeds));
    }
  }

  it.each(MUTANTS)("with %s does not pass if a larger study shows it to be worse", async (mutant) => {
    // A noisy mutant differs in every run. Every comparison has `healthy`, so a fail there spares it the rest.
    const onHealthy = await runGate(mutant, ["healthy"]);
    const { study, runs, result } = onHealthy.result.verdict === "fail" ? onHealthy : await runGate(mutant, SCENARIOS);
    verdicts[result.verdict]++;
    console.log(`${mutant}: ${result.verdict}, ${explainVerdict(result)}`);
    if (result.verdict !== "pass") return;
    const scenarios = scenariosWhereItActs(study, runs);
    await expectSharedRunsAlike(study, runs, scenarios);
    const pairs = await Promise.all(scenarios.map((one) => runner.pair(mutant, armsOf(study, one), LARGER_SEEDS)));
    const failures = gate(pairs).scenarios.flatMap((metrics, position) =>
      Object.entries(metrics)
        .filter(([, { verdict }]) => verdict === "fail")
        .map(
          ([metric, { difference }]) =>
            `${metric} in ${scenarios[position]!.inputs.scenario.name}: ${difference.value}`,
        ),
    );
    if (failures.length > 0) verdicts["passed, though worse"]++;
    expect(failures).toEqual([]);
  });
});

describe("a harmless change to default", () => {
  type Change = (file: typeof WRITTEN) => typeof WRITTEN;
  const ofRules =
    (change: (rules: [string, object][]) => [string, object][]): Change =>
    (file) => ({ ...file, rules: Object.fromEntries(change(Object.entries(file.rules))) });
  const names = new RegExp(`(?<![\\w.-])(${Object.keys(WRITTEN.params).join("|")})(?![\\w.-])`, "g");
  const renamingParams = (part: object) => JSON.parse(JSON.stringify(part).replaceAll(names, "our_$1"));
  const CHANGES: Record<string, Change> = {
    "every param renamed": (file) => ({
      ...file,
      params: renamingParams(file.params),
      rules: renamingParams(file.rules),
    }),
    "every rule renamed": ofRules((rules) =>
      rules.map(([name, rule]) => [`our-${name}`, { diagnosis: name, ...rule }]),
    ),
    "the rules in reverse order": ofRules((rules) => rules.toReversed()),
    "a rule added that never holds": ofRules((rules) => [
      ...rules,
      ["never", { diagnosis: "pod-crash", when: "heartbeat.age_s > 1000h" }],
    ]),
  };

  async function expectPass(scenarios: string[], file: object) {
    const result = await compare(scenarios, { baseline: "default", candidate: scratchFile("harmless.yaml", file) });
    expect(result, explainVerdict(result)).toMatchObject({ verdict: "pass", untested: [] });
  }

  it.each(Object.keys(CHANGES))("passes on core with %s", (name) =>
    expectPass(SCENARIOS.includes("all") ? ["core"] : SCENARIOS, CHANGES[name]!(WRITTEN)),
  );

  it("passes on every scenario with all of those at once", () =>
    expectPass(
      SCENARIOS,
      Object.values(CHANGES).reduce((file, change) => change(file), WRITTEN),
    ));
});
