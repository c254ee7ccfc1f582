import type { CommandDefinition } from "../shared/command-definition.js";
import { JSON_FLAG_HELP } from "../shared/flags.js";
import { JUNIT_FLAG_HELP, type CompareFlags } from "../compare/flags.js";

export type MergeFlags = Pick<CompareFlags, "out" | "json" | "junit">;

export const definition: CommandDefinition = {
  description: "put the shards of a measure or compare together into its result",
  addFlags: (command) =>
    command
      .argument("<path...>", "the shards' folders, or a folder that holds them")
      .option("--junit <file>", JUNIT_FLAG_HELP)
      .option("--out <dir>", "where to write the result (default: a new folder under runs/)")
      .option("--json", JSON_FLAG_HELP),
  help: {
    notes: "The result and the exit code are those of the same command without --shard.",
    examples: ["measure core --shard 1/2 --out shards", "measure core --shard 2/2 --out shards", "merge shards"],
    pages: ["gating.md"],
  },
};
