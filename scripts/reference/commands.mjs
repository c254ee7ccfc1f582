// The commands, their flags and the exit codes, from what the command line itself declares.
import { Command } from "commander";
import { declareCommands } from "../../dist/cli/declare.js";
import { EXIT } from "../../dist/cli/perform.js";
import { code, codes, explained, table } from "./markdown.mjs";

/** The real parser, with nothing behind its commands. It throws where the command line would complain. */
export function commandLine() {
  const program = new Command("fleet-chaos").exitOverride().configureOutput({ writeOut() {}, writeErr() {} });
  declareCommands(program, async () => {});
  return program;
}

const { commands } = commandLine();
const visibleFlags = (command) => command.options.filter(({ hidden }) => !hidden);

function meaningOf({ description, defaultValue, mandatory, envVar }) {
  const notes = [
    defaultValue !== undefined && `(default: ${code(defaultValue)})`,
    mandatory && "(required)",
    envVar && `(or set ${code(envVar)})`,
  ];
  return [description, ...notes.filter(Boolean)].join(" ");
}

function describeCommand(command) {
  const { registeredArguments: given } = command;
  const written = (argument) => {
    const name = argument.name() + (argument.variadic ? "..." : "");
    return argument.required ? `<${name}>` : `[${name}]`;
  };
  const meanings = given
    .filter(({ description }) => description)
    .map((argument) => `${code(argument.name())}: ${meaningOf(argument)}`);
  return [code([command.name(), ...given.map(written)].join(" ")), command.description(), meanings.join("<br>")];
}

/** In the order of the alphabet. Commands for which a flag means the same share its row. */
function describeFlags() {
  const rows = new Map();
  for (const command of commands) {
    for (const flag of visibleFlags(command)) {
      const key = `${flag.flags} ${meaningOf(flag)}`;
      if (!rows.has(key)) rows.set(key, { flag, takers: [] });
      rows.get(key).takers.push(command.name());
    }
  }
  return [...rows.values()]
    .sort((one, other) => one.flag.long.localeCompare(other.flag.long, "en"))
    .map(({ flag, takers }) => [code(flag.flags), codes(takers), meaningOf(flag)]);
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
  commands: () => table(["Command", "What it does", "Arguments"], commands.map(describeCommand)),
  flags: () => table(["Flag", "Commands", "Meaning"], describeFlags()),
  exit_codes: () =>
    table(
      ["Code", "Meaning"],
      explained(EXIT, ENDINGS).map(([, ...cells]) => cells),
    ),
};
