import type { CommandDefinition } from "../shared/command-definition.js";
import { addStudyFlags, SCENARIOS_HELP, shardOption } from "../shared/study/flags.js";

export const definition: CommandDefinition = {
  description: "run scenarios on many seeds, and give each figure with its 95% interval",
  addFlags: (command) => {
    command.argument("[scenario...]", SCENARIOS_HELP);
    addStudyFlags(command).addOption(shardOption());
  },
  help: {
    notes: `
core is healthy and the seven basic faults.
The exit code is 0 whatever the figures are, broken expectations included. compare is the gate.`,
    examples: ["measure core", "measure mcp-drop --watchdog ./mine.ts --seeds 1000", "measure --tag loop_stuck"],
    pages: ["studies.md", "scoring.md"],
  },
};
