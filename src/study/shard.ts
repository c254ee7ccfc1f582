import { gather, type Conduct } from "./run-study.js";
import { headerOf, type Header } from "./result-header.js";
import { digestOf, seedsOf, type Plan, type Study } from "./plan.js";
import type { Shard } from "./store/manifest.js";

/** A shard has no figures: a part of the seeds must not pass for a verdict. */
export interface ShardResult extends Header<"shard"> {
  command: Plan["command"];
  shard: Shard;
  scenarios: string[];
  /** The same in all shards of one study. */
  digest: string;
  runs: number;
}

/** Seeds are dealt out in turn, so that every shard has the same mix of scenarios. */
export function seedsOfShard(plan: Plan, { index, count }: Shard): number[] {
  return seedsOf(plan).filter((_, position) => position % count === index - 1);
}

export async function conductShard(study: Study, shard: Shard, conduct: Conduct): Promise<ShardResult> {
  const { plan } = study;
  const seeds = seedsOfShard(plan, shard);
  const runs = await gather(study, conduct, { seeds });
  const result: ShardResult = {
    ...headerOf("shard", plan),
    command: plan.command,
    shard,
    scenarios: plan.scenarios.map(({ inputs }) => inputs.scenario.name),
    digest: digestOf(plan),
    runs: seeds.length * study.arms.length,
  };
  await conduct.folder?.finish(runs, result);
  return result;
}
