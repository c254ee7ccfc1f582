// The flags of measure, compare, sweep and merge. Nothing heavy is imported until one of them runs.
import { InvalidArgumentError, type Command } from "commander";
import { DEFAULT_BUDGET, DEFAULT_SEEDS, MAX_SEEDS, MAX_SHARDS, MAX_WORKERS } from "../../study/defaults.js";
import type { Shard } from "../../study/store/manifest.js";
import { collect, MAX_SEED, wholeNumber } from "./flags.js";
import { JSON_ONLY } from "./help.js";
import type { Perform } from "./exit-codes.js";
import type { CompareFlags, MergeFlags, StudyFlags, SweepFlags } from "./study-flag-types.js";

const SCENARIOS = "built-ins' names, paths, core or all";
const SHARD = "run only part I of N, counting from 1, for merge to put together";
const JUNIT = "also write the verdicts to FILE as JUnit XML";

export function declareStudyCommands(program: Command, perform: Perform): void {
  const measure = program
    .command("measure")
    .description("run scenarios on many seeds, and give each figure with its 95% interval")
    .argument("[scenario...]", SCENARIOS);
  withStudyFlags(measure)
    .option("--shard <I/N>", SHARD, readShard)
    .action((scenarios: string[], flags: StudyFlags) =>
      perform(async (signal) => (await import("../measure/command.js")).measure(scenarios, flags, signal)),
    );

  const compare = program
    .command("compare")
    .description("the rollout gate: judge a candidate watchdog or fleet against a baseline on the same seeds")
    .argument("[scenario...]", `${SCENARIOS}; healthy is always included`)
    .option("--baseline <watchdog>", "the watchdog in use today (default: --watchdog)")
    .option("--candidate <watchdog>", "the watchdog to judge (default: --watchdog, else the baseline's)")
    .option("--baseline-fleet <fleet>", "the fleet in use today (default: --fleet)")
    .option("--candidate-fleet <fleet>", "the fleet to judge (default: --fleet, else the baseline's)")
    .option("--margin <metric=value>", "how much worse the candidate may be; may be repeated", collect)
    .option("--junit <file>", JUNIT)
    .option("--ablate", "in place of the gate, rank what each defence of the candidate fleet buys");
  withStudyFlags(compare, "change a value of the candidate's watchdog or fleet, or of both sides' scenario")
    .option("--shard <I/N>", SHARD, readShard)
    .action((scenarios: string[], flags: CompareFlags) =>
      perform(async (signal) => (await import("../compare/command.js")).compare(scenarios, flags, signal)),
    );

  const sweep = program
    .command("sweep")
    .description("try a range of values, and find the fastest detection within a false-alarm budget")
    .argument("[scenario...]", `${SCENARIOS}; healthy is always included`)
    .requiredOption("--param <path=values>", "FROM..TO, FROM..TO:STEP or A,B,C; may be repeated for a grid", collect)
    .option("--budget <rate>", `false alarms per agent-day to allow (default: ${DEFAULT_BUDGET})`, readBudget);
  withStudyFlags(sweep).action((scenarios: string[], flags: SweepFlags) =>
    perform(async (signal) => (await import("../sweep/command.js")).sweep(scenarios, flags, signal)),
  );

  program
    .command("merge")
    .description("put the shards of a measure or compare together into its result")
    .argument("<path...>", "the shards' folders, or a folder that holds them")
    .option("--junit <file>", JUNIT)
    .option("--out <dir>", "where to write the result (default: a new folder under runs/)")
    .option("--json", JSON_ONLY)
    .action((paths: string[], flags: MergeFlags) =>
      perform(async (signal) => (await import("../merge/command.js")).merge(paths, flags, signal)),
    );
}

function withStudyFlags(command: Command, set = "change a value of the scenario, fleet or watchdog"): Command {
  return command
    .option("--tag <tag>", "only scenarios with this tag, or alone every built-in with it; may be repeated", collect)
    .option("--watchdog <watchdog>", "a built-in's name or a path (default: default)")
    .option("--fleet <fleet>", "a built-in's name or a path (default: each scenario's own)")
    .option("--set <path=value>", `${set}; may be repeated`, collect)
    .option("--seeds <n>", `how many seeds (default: ${DEFAULT_SEEDS})`, wholeNumber(1, MAX_SEEDS))
    .option("--first-seed <n>", "where the seeds start (default: 1)", wholeNumber(0, MAX_SEED))
    .option("--workers <n>", "how many runs at once (default: one for each core)", wholeNumber(1, MAX_WORKERS))
    .option("--out <dir>", "where to write, or to go on after an interruption (default: a new folder under runs/)")
    .option("--json", JSON_ONLY);
}

function readShard(text: string): Shard {
  const [index = NaN, count = NaN] = /^\s*(\d+)\s*\/\s*(\d+)\s*$/.exec(text)?.slice(1).map(Number) ?? [];
  if (index >= 1 && index <= count && count <= MAX_SHARDS) return { index, count };
  throw new InvalidArgumentError(`Write I/N, such as 1/4, with I from 1 to N and N at most ${MAX_SHARDS}.`);
}

function readBudget(text: string): number {
  if (/^\s*(\d{1,9}(\.\d*)?|\.\d+)\s*$/.test(text) && Number(text) > 0) return Number(text);
  throw new InvalidArgumentError("Write a number over 0, such as 0.5.");
}
