// The commands, their flags and the exit codes, from what the command line itself declares.
import { Command } from "commander";
import { declareCommands, loadCommands } from "../../dist/commands/index.js";
import { EXIT } from "../../dist/commands/shared/exit-codes.js";
import { capitalised, code, codes, explained, table } from "./markdown.mjs";

const allCommands = await loadCommands();

/** The real parser, with nothing behind its commands. It throws where the command line would complain. */
export function commandLine() {
  const program = new Command("fleet-chaos").exitOverride().configureOutput({ writeOut() {}, writeErr() {} });
  declareCommands(program, allCommands, async () => {});
  return program;
}

const { commands } = commandLine();

/** Only the flags' names, since `--help` explains them. */
function describeCommand(command) {
  const written = (argument) => {
    const name = argument.name() + (argument.variadic ? "..." : "");
    return argument.required ? `<${name}>` : `[${name}]`;
  };
  const usage = [command.name(), ...command.registeredArguments.map(written)].join(" ");
  const flags = command.options.filter(({ hidden }) => !hidden).map(({ long }) => long);
  return [code(usage), capitalised(command.description()), codes(flags)];
}

const ENDINGS = {
  pass: "The command did its work, and whatever it judged passed.",
  fail: "An expectation, the gate or a sweep's budget was missed, or a replay differed from its record.",
  badInput: "A flag or a file is wrong. The message says where, and what to change.",
  couldNotRun: "The work could not start or go on, as when a server, a detector or a write failed.",
  inconclusive: "The evidence settles neither pass nor fail: there were too few seeds, or a fault was never injected.",
  interrupted: "The command was interrupted, as by Ctrl-C.",
};

export const commandSections = {
  commands: () => table(["Command", "What it does", "Flags"], commands.map(describeCommand)),
  exit_codes: () =>
    table(
      ["Code", "Meaning"],
      explained(EXIT, ENDINGS).map(([, ...cells]) => cells),
    ),
};
