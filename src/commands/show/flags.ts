import type { CommandDefinition } from "../shared/command-definition.js";

export const definition: CommandDefinition = {
  description: "print a built-in scenario, watchdog or fleet, to read or to copy",
  addFlags: (command) => command.argument("<name>", "as list gives it, or the path of a fault file or a scenario"),
  help: {
    notes: `
A scenario comes with the options of its faults, and every built-in fault has a scenario of its name.
A fault of your own comes with what it does, and what cures it.
runbook is the one that lies under every watchdog.`,
    examples: ["show mcp-drop", "show default", "show stale-git > mine.yaml", "show runbook"],
    pages: ["scenarios.md", "faults.md", "watchdogs.md", "fleets.md"],
  },
};
