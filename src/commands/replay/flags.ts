import { Option } from "commander";
import { MAX_SEED, LIMITS } from "../../protocol/limits.js";
import type { CommandDefinition } from "../shared/command-definition.js";
import { collect, JSON_FLAG_HELP, wholeNumber } from "../shared/flags.js";

export interface ReplayFlags {
  from?: string;
  until?: string;
  watchdog?: string;
  recordedWatchdog?: string[];
  fleet?: string;
  set?: string[];
  forks?: number;
  draws?: number;
  agent?: string;
  saveScenario?: string;
  out?: string;
  json?: boolean;
}

const FORK_FLAGS = ["fleet", "set", "forks", "draws", "out"];

export const definition: CommandDefinition = {
  description: "repeat a stored run, fork it at a moment, or show what one agent saw",
  addFlags: (command) =>
    command
      .argument("<run>", "its folder, such as runs/latest, or the record.jsonl in it")
      .option("--json", JSON_FLAG_HELP)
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
          ...FORK_FLAGS,
          "watchdog",
        ]),
      )
      .option("--until <moment>", "end the transcript here, or at the run's `end`")
      .optionsGroup("Regression scenario:")
      .addOption(
        new Option("--save-scenario <file>", "write the run as a scenario with its draws pinned").conflicts([
          ...FORK_FLAGS,
          "from",
          "agent",
        ]),
      ),
  help: {
    notes: `
Only a run of the embedded engine can be repeated or forked: make one with run --engine embedded.
A moment is a duration since the start, such as 23m or 1390.5s, or a time as a run prints it, such as 23:10.`,
    examples: [
      "replay runs/latest",
      "replay runs/latest --from 23m --watchdog triage",
      "replay runs/latest --agent cto",
      "replay runs/latest --from 23m --forks 100 --set scenario.faults.0=null",
      "replay runs/latest --save-scenario regression.yaml",
    ],
    pages: ["replay.md"],
  },
};
