import type { JsonFlag } from "../../terminal/print.js";
import type { CommandDefinition } from "../shared/command-definition.js";
import { collect, JSON_FLAG_HELP, oneOf } from "../shared/flags.js";

const LISTS = ["scenarios", "exercises", "watchdogs", "fleets", "faults", "actions", "signals"] as const;
export type ListName = (typeof LISTS)[number];

export interface ListFlags extends JsonFlag {
  tag?: string[];
}

export const definition: CommandDefinition = {
  description: "show the built-in scenarios, exercises, watchdogs and fleets, or the faults, actions or signals",
  addFlags: (command) =>
    command
      .argument("[what]", LISTS.join(", "), (text) => oneOf(LISTS)(text.trim().replace(/s?$/i, "s")))
      .option("--tag <tag>", "only the scenarios and faults with this tag; may be repeated", collect)
      .option("--json", JSON_FLAG_HELP),
  help: {
    notes: "Faults go in a scenario, signals in a watchdog's rules, and actions in its runbook.",
    examples: ["list", "list faults", "show mcp-drop", "list --tag loop_stuck"],
    pages: ["faults.md", "watchdogs.md", "telemetry.md"],
  },
};
