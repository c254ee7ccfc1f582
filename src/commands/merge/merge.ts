import { existsSync, readdirSync, realpathSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { InputError, messageOf } from "../../protocol/errors.js";
import { formatList, quote } from "../../text/format.js";
import { RESULT_FILE } from "../../storage/results-folder.js";
import { finishAblation } from "../compare/ablation/ablation.js";
import type { AblationResult } from "../compare/ablation/result.js";
import { finishCompare } from "../compare/compare.js";
import type { CompareResult } from "../compare/result.js";
import { measureResult, type MeasureResult } from "../measure/measure.js";
import type { StudyDefinition } from "../../study/plan.js";
import { FinishedRuns } from "../../study/finished-runs.js";
import { seedsOfShard } from "../../study/shard.js";
import { RUNS_FILE, type StudyFolder } from "../../study/store/folder.js";
import { describeMismatch, readManifest, type Shard, type StudyManifest } from "../../study/store/manifest.js";
import { readRunLines } from "../../study/store/run-lines.js";

/** Deep enough for the folders that a CI system wraps its artifacts in. */
const SEARCH_DEPTH = 4;
const MAX_SHARDS_LISTED = 10;

interface ShardFolder extends StudyManifest {
  path: string;
  shard: Shard;
  finished: boolean;
}

/** Reads every shard in and under `paths`, and refuses any that are missing, doubled or from other inputs. */
export async function readShards(
  paths: readonly string[],
  signal?: AbortSignal,
): Promise<[StudyDefinition, FinishedRuns]> {
  // One folder may be named twice, as `runs/*` does through `runs/latest`.
  const found = [...new Map(paths.flatMap(shardsAt).map((shard) => [realpathSync(shard.path), shard])).values()];
  const shards = found.filter(({ finished }) => finished).sort((one, other) => one.shard.index - other.shard.index);
  const first = shards[0] ?? found[0];
  if (first === undefined) throw new InputError("merge needs the folders that the shards were written to");
  for (const other of shards) checkSameStudy(first, other);
  checkEachOnce(first.shard.count, shards, found);
  const runs = new FinishedRuns();
  for (const shard of shards) {
    signal?.throwIfAborted();
    await readShard(shard, runs);
  }
  return [first, runs];
}

/** The result that one process would have given. */
export async function finishMerge(
  definition: StudyDefinition,
  runs: FinishedRuns,
  folder?: StudyFolder,
): Promise<MeasureResult | CompareResult | AblationResult> {
  if (definition.plan.command === "compare") return finishCompare(definition, runs, folder);
  if (definition.plan.command === "ablation") return finishAblation(definition, runs, folder);
  const result = measureResult(definition, runs);
  await folder?.finish(runs, result);
  return result;
}

function shardsAt(path: string): ShardFolder[] {
  let shards: ShardFolder[];
  try {
    shards = shardsUnder(statSync(path).isDirectory() ? path : dirname(path), SEARCH_DEPTH);
  } catch (error) {
    if (error instanceof InputError) throw error;
    throw new InputError(existsSync(path) ? `Cannot read ${path}: ${messageOf(error)}` : `${path} does not exist`);
  }
  if (shards.length > 0) return shards;
  throw new InputError(`${path} holds no shard; name the --out of a measure or compare that had --shard I/N`);
}

function shardsUnder(path: string, depth: number): ShardFolder[] {
  const manifest = readManifest(path);
  if (manifest?.shard)
    return [{ ...manifest, shard: manifest.shard, path, finished: existsSync(join(path, RESULT_FILE)) }];
  if (depth === 0) return [];
  // A new volume has a `lost+found` that only root may read.
  const folders = readdirSync(path, { withFileTypes: true }).filter(
    (entry) => entry.isDirectory() && !/^(\.|lost\+found$|node_modules$)/.test(entry.name),
  );
  return folders.flatMap(({ name }) => shardsUnder(join(path, name), depth - 1));
}

function checkSameStudy(one: ShardFolder, other: ShardFolder): void {
  const both = `${one.path} and ${other.path}`;
  if (one.plan.simulator !== other.plan.simulator) {
    const versions = `fleet-chaos ${quote(one.plan.simulator)} and ${quote(other.plan.simulator)}`;
    throw new InputError(`${both} come from ${versions}; run every shard with one version`);
  }
  if (one.digest !== other.digest) {
    const mismatch = describeMismatch(one.plan, other.plan);
    throw new InputError(`${both} come from other inputs (${mismatch}); give every shard the same command and files`);
  }
  if (one.shard.count !== other.shard.count) {
    throw new InputError(`${both} split the study in ${one.shard.count} and in ${other.shard.count}; name one set`);
  }
}

function checkEachOnce(count: number, shards: readonly ShardFolder[], found: readonly ShardFolder[]): void {
  const byIndex = new Map<number, ShardFolder>();
  for (const folder of shards) {
    const duplicate = byIndex.get(folder.shard.index);
    if (duplicate !== undefined) {
      const which = `Shard ${folder.shard.index}/${count}`;
      throw new InputError(`${which} is doubled, in ${duplicate.path} and ${folder.path}; name only one of them`);
    }
    byIndex.set(folder.shard.index, folder);
  }
  const missing = Array.from({ length: count }, (_, position) => position + 1).filter((index) => !byIndex.has(index));
  if (missing.length === 0) return;
  const named = missing.slice(0, MAX_SHARDS_LISTED).map((index) => {
    const unfinished = found.find(({ shard }) => shard.index === index && shard.count === count);
    return `${index}/${count}${unfinished ? ` (unfinished in ${unfinished.path})` : ""}`;
  });
  if (missing.length > named.length) named.push(`${missing.length - named.length} more`);
  const [subject, verb, them] = missing.length === 1 ? ["Shard", "is", "it"] : ["Shards", "are", "them"];
  throw new InputError(`${subject} ${formatList(named)} ${verb} missing; run ${them}, then merge again`);
}

async function readShard({ path, plan, shard, commands }: ShardFolder, runs: FinishedRuns): Promise<void> {
  const file = join(path, RUNS_FILE);
  const seeds = commands.map((_, arm) => new Set(seedsOfShard(plan, shard, arm)));
  let kept = 0;
  await readRunLines(file, (arm, run) => {
    if (!seeds[arm]?.has(run.seed) || runs.has(arm, run.seed)) return;
    runs.add(arm, run);
    kept++;
  }).catch((error: unknown) => {
    throw new InputError(`Cannot read ${file}: ${messageOf(error)}`);
  });
  const expected = seeds.reduce((count, { size }) => count + size, 0);
  if (kept === expected) return;
  throw new InputError(`${file} has ${kept} of its ${expected} runs; copy it again, or run that shard again`);
}
