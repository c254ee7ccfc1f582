import type { CommandDefinition } from "../shared/command-definition.js";
import { JSON_FLAG_HELP } from "../shared/flags.js";

export const definition: CommandDefinition = {
  description: "check scenario, fault, watchdog and fleet files, and run nothing",
  addFlags: (command) => command.argument("<file...>", "paths, or built-ins' names").option("--json", JSON_FLAG_HELP),
  help: {
    notes: `
It tells a file's kind by its keys, and gives every problem with its line. A detector's code is not loaded.
A recorded scenario's history is read. If its incidents have diagnoses of your own, name their watchdog too.
If a watchdog diagnoses a fault of your own, name that fault's file or scenario too.
Exit codes: 0 all are valid, 2 one is not.`,
    examples: ["validate scenario.yaml watchdog.yaml"],
    pages: ["scenarios.md", "watchdogs.md", "fleets.md"],
  },
};
