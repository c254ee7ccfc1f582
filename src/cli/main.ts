#!/usr/bin/env node
import { Command, CommanderError } from "commander";
import { SIMULATOR_VERSION } from "../package.js";
import { declareCommands, loadCommands } from "../commands/index.js";
import { watchOutput } from "./output-errors.js";
import { execute } from "./execute.js";
import { EXIT } from "../commands/shared/exit-codes.js";

const program = new Command("fleet-chaos")
  .description(
    "Injects silent failures into a fleet of fake AI agents, and measures the time to detect and to recover.",
  )
  .version(SIMULATOR_VERSION)
  .configureHelp({ subcommandTerm: (command) => command.name() })
  .exitOverride();
declareCommands(program, await loadCommands(process.argv[2]), execute);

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
