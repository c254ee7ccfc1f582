#!/usr/bin/env node
import { Command, CommanderError } from "commander";
import { SIMULATOR_VERSION } from "../package.js";
import { declareCommands } from "./declare.js";
import { watchOutput } from "./output.js";
import { EXIT, perform } from "./perform.js";

const program = new Command("fleet-chaos")
  .description(
    "Injects silent failures into a fleet of fake AI agents, and measures the time to detect and to recover.",
  )
  .version(SIMULATOR_VERSION)
  .showHelpAfterError("(add --help to see the options)")
  .configureHelp({ subcommandTerm: (command) => command.name() })
  .exitOverride()
  .addHelpText(
    "after",
    `
Examples:
  fleet-chaos list
  fleet-chaos run mcp-drop
  fleet-chaos compare core --set watchdog.params.quiet_limit=5m

Exit codes: 0 passed, 1 an expectation or the gate failed, 2 bad input, 3 could not run,
4 inconclusive, 130 interrupted.`,
  );
declareCommands(program, perform);

const finishOutput = watchOutput();
try {
  await program.parseAsync();
} catch (error) {
  if (!(error instanceof CommanderError)) throw error;
  process.exitCode = error.exitCode === 0 ? EXIT.pass : EXIT.badInput;
}

await finishOutput();
// A user's detector, or a client whose server froze, may hold a timer or a socket open for ever.
process.exit();
