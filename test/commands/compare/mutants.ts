// Mutants of `default`, and comparisons of them that share one baseline and run a mutant only where it differs.
import { readFileSync } from "node:fs";
import { availableParallelism } from "node:os";
import { Piscina } from "piscina";
import { parse } from "yaml";
import { changedParts } from "../../../src/commands/compare/gate/changed-parts.js";
import { loadInputs } from "../../../src/config/inputs.js";
import type { Inputs, WatchdogSpec } from "../../../src/protocol/inputs.js";
import { Random } from "../../../src/sim/random.js";
import type { RunSummary } from "../../../src/study/run-summary.js";

/** How far a param is moved, as a factor. */
const FAR = 5;
const BATCH_SEEDS = 25;

export const WRITTEN = parse(readFileSync(new URL("../../../watchdogs/default.yaml", import.meta.url), "utf8"));
const watchdogWith = (...set: string[]) => loadInputs({ scenario: "healthy", set }).watchdog;
const DEFAULT = watchdogWith();

/** The kinds take turns, so that a small sample has each. A mutant is its `--set`. */
export function drawMutants(count: number, seed: number): string[] {
  const chance = new Random("mutants", seed);
  const { rules, params, runbook } = DEFAULT;
  const diagnoses = [...new Set(Object.values(rules).map(({ diagnosis }) => diagnosis))];
  const numbers = Object.keys(params).filter((name) => typeof params[name] === "number");
  const kinds = [
    () => `rules.${chance.pick(Object.keys(rules))}=null`,
    () => {
      const [name, { diagnosis }] = chance.pick(Object.entries(rules));
      return `rules.${name}.diagnosis=${chance.pick(diagnoses.filter((other) => other !== diagnosis))}`;
    },
    () => moved(chance.pick(numbers), FAR),
    () => moved(chance.pick(numbers), 1 / FAR),
    () => `runbook.${chance.pick(diagnoses.filter((diagnosis) => runbook[diagnosis]?.length))}=[]`,
  ];
  const mutants = new Set<string>();
  while (mutants.size < count) mutants.add(`watchdog.${kinds[mutants.size % kinds.length]!()}`);
  return [...mutants];
}

function moved(param: string, factor: number): string {
  const value = Math.ceil((DEFAULT.params[param] as number) * factor);
  return `params.${param}=${value}${typeof WRITTEN.params[param] === "string" ? "s" : ""}`;
}

/** A mutant acts as the baseline does until the baseline raises one of these alarms, or a copied rule differs. */
interface Trigger {
  sources: string[];
  diagnoses: string[];
  /** Each rule that reads a moved param, and its copy in the probe. */
  copies: [string, string][];
}

/** One watchdog with a copy of each rule that reads a moved param. It follows the baseline's runs, and sends nothing. */
function probeFor(mutants: string[]): { probe: WatchdogSpec; triggers: Trigger[] } {
  const probe: WatchdogSpec = { ...DEFAULT, params: { ...DEFAULT.params }, rules: {}, runbook: {} };
  const triggers = mutants.map((mutant, position): Trigger => {
    const candidate = watchdogWith(mutant);
    const parts = changedParts({ baseline: DEFAULT, candidate });
    const names = (wanted: string) => parts.filter(({ section }) => section === wanted).map(({ name }) => name);
    const movedParams = parts.filter(({ section, change }) => section === "params" && change === "changed");
    const copies = movedParams.flatMap(({ name: param, sources }) => {
      const renamed = `mutant${position}_${param}`;
      probe.params[renamed] = candidate.params[param]!;
      return sources.baseline.map(({ name }): [string, string] => {
        const text = JSON.stringify(DEFAULT.rules[name]).replaceAll(
          new RegExp(`(?<![\\w.-])${param}(?![\\w.-])`, "g"),
          renamed,
        );
        probe.rules[`${position}:${name}`] = JSON.parse(text);
        return [name, `${position}:${name}`];
      });
    });
    return { sources: names("rules"), diagnoses: names("runbook"), copies };
  });
  return { probe, triggers };
}

type BaselineRun = { run: RunSummary; differing: number[] };

export class MutantRunner {
  /** How many runs were really made. */
  readonly made = { baseline: 0, mutants: 0 };
  private readonly baselines = new Map<string, Promise<BaselineRun>>();
  private readonly pool: Piscina;

  constructor(private readonly mutants: string[]) {
    this.pool = new Piscina({
      maxThreads: availableParallelism(),
      idleTimeout: Infinity,
      filename: new URL("mutant-worker.mjs", import.meta.url).href,
      workerData: probeFor(mutants),
    });
  }

  /** Both sides' runs of one scenario. */
  async pair(mutant: string, [before, after]: Inputs[], seeds: readonly number[]) {
    const baseline = await this.baseline(before!, seeds);
    const position = this.mutants.indexOf(mutant);
    const differing = seeds.filter((_, index) => baseline[index]!.differing.includes(position));
    const own = new Map((await this.run(after!, differing)).map((run) => [run.seed, run]));
    return { baseline: baseline.map(({ run }) => run), candidate: baseline.map(({ run }) => own.get(run.seed) ?? run) };
  }

  async run(inputs: Inputs, seeds: readonly number[]): Promise<RunSummary[]> {
    this.made.mutants += seeds.length;
    return (
      await Promise.all(batchesOf(seeds).map((batch) => this.pool.run({ inputs, seeds: batch }, { name: "run" })))
    ).flat();
  }

  close() {
    return this.pool.destroy();
  }

  private baseline(inputs: Inputs, seeds: readonly number[]): Promise<BaselineRun[]> {
    const keyOf = (seed: number) => `${inputs.scenario.name} ${seed}`;
    for (const batch of batchesOf(seeds.filter((seed) => !this.baselines.has(keyOf(seed))))) {
      this.made.baseline += batch.length;
      const done = this.pool.run({ inputs, seeds: batch }, { name: "runBaseline" });
      batch.forEach((seed, index) =>
        this.baselines.set(
          keyOf(seed),
          done.then((runs) => runs[index]),
        ),
      );
    }
    return Promise.all(seeds.map((seed) => this.baselines.get(keyOf(seed))!));
  }
}

function batchesOf(seeds: readonly number[]): number[][] {
  return Array.from({ length: Math.ceil(seeds.length / BATCH_SEEDS) }, (_, batch) =>
    seeds.slice(batch * BATCH_SEEDS, (batch + 1) * BATCH_SEEDS),
  );
}
