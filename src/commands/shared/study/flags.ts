// The flags that measure, compare and sweep have in common.
import { type Command, InvalidArgumentError, Option } from "commander";
import { MAX_SEED } from "../../../protocol/limits.js";
import { DEFAULT_SEEDS, MAX_SEEDS, MAX_SHARDS, MAX_WORKERS } from "../../../study/defaults.js";
import type { StudyOptions } from "../../../study/run-study.js";
import type { Shard } from "../../../study/store/manifest.js";
import { collect, JSON_FLAG_HELP, wholeNumber } from "../flags.js";

export interface StudyFlags extends Omit<StudyOptions, "tags" | "signal" | "onProgress"> {
  tag?: string[];
  shard?: Shard;
  json?: boolean;
}

export const SCENARIOS_HELP = "built-ins' names, paths, core or all";

export function addStudyFlags(
  command: Command,
  setHelp = "change a value of the scenario, fleet or watchdog",
): Command {
  return command
    .option("--tag <tag>", "only scenarios with this tag, or alone every built-in with it; may be repeated", collect)
    .option("--watchdog <watchdog>", "a built-in's name or a path (default: default)")
    .option("--fleet <fleet>", "a built-in's name or a path (default: each scenario's own)")
    .option("--set <path=value>", `${setHelp}; may be repeated`, collect)
    .option("--seeds <n>", `how many seeds (default: ${DEFAULT_SEEDS})`, wholeNumber(1, MAX_SEEDS))
    .option("--first-seed <n>", "where the seeds start, or random (default: 1)", readFirstSeed)
    .option("--workers <n>", "how many runs at once (default: one for each core)", wholeNumber(1, MAX_WORKERS))
    .option("--out <dir>", "where to write, or to go on after an interruption (default: a new folder under runs/)")
    .option("--json", JSON_FLAG_HELP);
}

export function shardOption(): Option {
  return new Option("--shard <I/N>", "run only part I of N, counting from 1, for merge to put together").argParser(
    readShard,
  );
}

function readFirstSeed(text: string): number | "random" {
  if (text.trim().toLowerCase() === "random") return "random";
  try {
    return wholeNumber(0, MAX_SEED)(text);
  } catch {
    throw new InvalidArgumentError(`Give a whole number from 0 to ${MAX_SEED}, or random.`);
  }
}

function readShard(text: string): Shard {
  const [index = NaN, count = NaN] = /^\s*(\d+)\s*\/\s*(\d+)\s*$/.exec(text)?.slice(1).map(Number) ?? [];
  if (index >= 1 && index <= count && count <= MAX_SHARDS) return { index, count };
  throw new InvalidArgumentError(`Write I/N, such as 1/4, with I from 1 to N and N at most ${MAX_SHARDS}.`);
}
