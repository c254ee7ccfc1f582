import type { CommandDefinition } from "../shared/command-definition.js";

export const definition: CommandDefinition = {
  description: "make the report of a stored run, study or scan again, and print its path",
  addFlags: (command) =>
    command.argument("<run>", "its folder, such as runs/latest, or the record.jsonl or result.json in it"),
  help: {
    notes: "runs/latest is the folder that was made last under runs/, by any command.",
    examples: ["report runs/latest"],
    pages: ["reports.md"],
  },
};
