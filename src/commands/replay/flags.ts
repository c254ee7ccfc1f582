import { type Command, Option } from "commander";
import { LIMITS } from "../../protocol/limits.js";
import { collect, MAX_SEED, wholeNumber } from "../shared/flags.js";
import { JSON_ONLY } from "../shared/help.js";
import type { Perform } from "../shared/exit-codes.js";
import type { ReplayFlags } from "./flag-types.js";

const FORKING = ["fleet", "set", "forks", "draws", "out"];

export function declareReplayCommand(program: Command, perform: Perform): void {
  program
    .command("replay")
    .description("repeat a stored run, fork it at a moment, or show what one agent saw")
    .argument("<run>", "its folder, such as runs/latest, or the record.jsonl in it")
    .option("--json", JSON_ONLY)
    .option(
      "--recorded-watchdog <watchdog>",
      "the run's own watchdog, if its detectors are not found; may be repeated",
      collect,
    )
    .optionsGroup("Forking:")
    .option("--from <moment>", "switch at this moment; with --agent, start the transcript here")
    .option("--watchdog <watchdog>", "the watchdog from then on; without --from, the run's own")
    .option("--fleet <fleet>", "the fleet from then on")
    .option("--set <path=value>", "change a value from then on; may be repeated", collect)
    .option(
      "--forks <n>",
      "try the moment under this many fresh draws, and give the rates",
      wholeNumber(1, LIMITS.forks),
    )
    .addOption(
      new Option("--draws <n>", "run only the nth of those forks, and keep it")
        .argParser(wholeNumber(1, MAX_SEED))
        .conflicts("forks"),
    )
    .option("--out <dir>", "where to write the fork (default: a new folder under runs/, and none for --forks)")
    .optionsGroup("Transcript:")
    .addOption(
      new Option("--agent <name>", "print this agent's transcript up to the damage").conflicts([
        ...FORKING,
        "watchdog",
      ]),
    )
    .option("--until <moment>", "end the transcript here, or at the run's `end`")
    .optionsGroup("Regression scenario:")
    .addOption(
      new Option("--save-scenario <file>", "write the run as a scenario with its draws pinned").conflicts([
        ...FORKING,
        "from",
        "agent",
      ]),
    )
    .action((run: string, flags: ReplayFlags) =>
      perform(async (signal) => (await import("./command.js")).replay(run, flags, signal)),
    );
}
