// The flags of scan and calibrate. Nothing heavy is imported until one of them runs.
import { type Command, Option } from "commander";
import { collect, wholeNumber } from "../shared/flags.js";
import { JSON_ONLY } from "../shared/help.js";
import type { Perform } from "../shared/exit-codes.js";
import type { CalibrateFlags, ScanFlags } from "../shared/history-flags.js";

const PATHS = "Claude Code transcripts or logs of step events: files, or folders of .jsonl files";

export function declareTranscriptCommands(program: Command, perform: Perform): void {
  program
    .command("scan")
    .description("run a watchdog over real agents' transcripts, and show each alert that it would have raised")
    .argument("<path...>", PATHS)
    .option("--watchdog <watchdog>", "a built-in's name, a file, or a module (default: default)")
    .option("--baseline <watchdog>", "also show which alerts --watchdog adds to this one's, and which it removes")
    .option("--set <path=value>", "change a value of the watchdog, but not of the baseline; may be repeated", collect)
    .addOption(contextWindow())
    .option("--out <dir>", "where to write the result and its page (default: a new folder under runs/)")
    .option("--json", JSON_ONLY)
    .action((paths: string[], flags: ScanFlags) =>
      perform(async (signal) => (await import("./command.js")).scan(paths, flags, signal)),
    );

  program
    .command("calibrate")
    .description("fit a fleet file to real agents' transcripts, and show real beside simulated")
    .argument("<path...>", PATHS)
    .addOption(contextWindow())
    .option("--out <path>", "a folder, or a new .yaml file (default: a new folder under runs/)")
    .option("--json", JSON_ONLY)
    .action((paths: string[], flags: CalibrateFlags) =>
      perform(async (signal) => (await import("../calibrate/command.js")).calibrate(paths, flags, signal)),
    );
}

function contextWindow(): Option {
  const about = "the model's window (default: 200000, or 1000000 once a context outgrows that)";
  return new Option("--context-window <tokens>", about).argParser(wholeNumber(1000, 100_000_000));
}
