import { InvalidArgumentError } from "commander";
import { DEFAULT_FALSE_ALARM_BUDGET } from "../../study/defaults.js";
import type { CommandDefinition } from "../shared/command-definition.js";
import { collect } from "../shared/flags.js";
import { addStudyFlags, SCENARIOS_HELP, type StudyFlags } from "../shared/study/flags.js";

export interface SweepFlags extends Omit<StudyFlags, "shard"> {
  param: string[];
  budget?: number;
}

export const definition: CommandDefinition = {
  description: "try a range of values, and find the fastest detection within a false-alarm budget",
  addFlags: (command) => {
    command
      .argument("[scenario...]", `${SCENARIOS_HELP}; healthy is added to simulated ones`)
      .requiredOption("--param <path=values>", "FROM..TO, FROM..TO:STEP or A,B,C; may be repeated for a grid", collect)
      .option(
        "--budget <rate>",
        `false alarms per agent-day to allow (default: ${DEFAULT_FALSE_ALARM_BUDGET})`,
        readBudget,
      );
    addStudyFlags(command);
  },
  help: {
    notes: `
A path with no dot is one of the watchdog's params. The best point is run again on fresh seeds.
A recorded scenario is played once for each point, and its false episodes count against the budget.
Exit codes: 0 it is within the budget there, 1 it is not or there is none, 4 inconclusive.`,
    examples: [
      "sweep reasoning-loop --watchdog triage --param loop_ratio=1000..5000:1000",
      "sweep reasoning-loop --watchdog triage --param watchdog.rules.reasoning-loop.for=3m,6m,9m",
    ],
    pages: ["studies.md"],
  },
};

function readBudget(text: string): number {
  if (/^\s*(\d{1,9}(\.\d*)?|\.\d+)\s*$/.test(text) && Number(text) > 0) return Number(text);
  throw new InvalidArgumentError("Write a number over 0, such as 0.5.");
}
