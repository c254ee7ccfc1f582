import type { CommandDefinition } from "../shared/command-definition.js";
import { joinOption } from "../gameday/flags.js";

export interface InspectFlags {
  join?: string;
  json?: boolean;
}

export const definition: CommandDefinition = {
  description: "in a game day, show the fleet, or one agent with its steps and log",
  addFlags: (command) =>
    command
      .argument("[agent]", "its name (default: the whole fleet)")
      .addOption(joinOption())
      .option("--json", "print the latest telemetry as JSON"),
  help: {
    notes: "A ! marks a reading that is worth a look. To respond, use act.",
    examples: ["inspect", "inspect cto", "inspect --join 'http://host:4000/?token=TOKEN'"],
    pages: ["gameday.md"],
  },
};
