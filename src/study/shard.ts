import { runMissingSeeds, type StudyExecution } from "./run-study.js";
import { resultHeaderOf, type StudyResultHeader } from "./result-header.js";
import { digestOf, seedsOf, type StudyPlan, type Study } from "./plan.js";
import type { Shard } from "./store/manifest.js";

/** A shard's result has no figures, so that nobody mistakes a subset of the seeds for a verdict. */
export interface ShardResult extends StudyResultHeader<"shard"> {
  command: StudyPlan["command"];
  shard: Shard;
  scenarios: string[];
  /** The same in all shards of one study. */
  digest: string;
  runs: number;
}

/** Seeds are assigned round-robin, so that every shard has the same mix of scenarios. */
export function seedsOfShard(plan: StudyPlan, { index, count }: Shard): number[] {
  return seedsOf(plan).filter((_, position) => position % count === index - 1);
}

export async function runShard(study: Study, shard: Shard, execution: StudyExecution): Promise<ShardResult> {
  const { plan } = study;
  const seeds = seedsOfShard(plan, shard);
  const runs = await runMissingSeeds(study, execution, { seeds });
  const result: ShardResult = {
    ...resultHeaderOf("shard", plan),
    command: plan.command,
    shard,
    scenarios: plan.scenarios.map(({ inputs }) => inputs.scenario.name),
    digest: digestOf(plan),
    runs: seeds.length * study.arms.length,
  };
  await execution.folder?.finish(runs, result);
  return result;
}
