import type { JsonFlag } from "../../terminal/print.js";
import type { CommandDefinition } from "../shared/command-definition.js";
import { JSON_FLAG_HELP } from "../shared/flags.js";
import { contextWindowOption, HISTORY_PATHS_HELP } from "../shared/history/flags.js";

export interface CalibrateFlags extends JsonFlag {
  contextWindow?: number;
  out?: string;
}

export const definition: CommandDefinition = {
  description: "fit a fleet file to real agents' transcripts, and show real beside simulated",
  addFlags: (command) =>
    command
      .argument("<path...>", `${HISTORY_PATHS_HELP}; or a recorded scenario, whose incidents are left out`)
      .addOption(contextWindowOption())
      .option("--out <path>", "a folder, or a new .yaml file (default: a new folder under runs/)")
      .option("--json", JSON_FLAG_HELP),
  help: {
    examples: ["calibrate ~/.claude/projects --out ours.yaml", "measure core --fleet ours.yaml"],
    pages: ["transcripts.md", "fleets.md"],
  },
};
