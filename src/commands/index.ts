import type { Command } from "commander";
import { actCommand } from "./act/flags.js";
import { calibrateCommand } from "./calibrate/flags.js";
import { cleanCommand } from "./clean/flags.js";
import { clusterCommand } from "./cluster/flags.js";
import { compareCommand } from "./compare/flags.js";
import { gamedayCommand } from "./gameday/flags.js";
import { initCommand } from "./init/flags.js";
import { inspectCommand } from "./inspect/flags.js";
import { listCommand } from "./list/flags.js";
import { measureCommand } from "./measure/flags.js";
import { mergeCommand } from "./merge/flags.js";
import { replayCommand } from "./replay/flags.js";
import { reportCommand } from "./report/flags.js";
import { runCommand } from "./run/flags.js";
import { scanCommand } from "./scan/flags.js";
import { showCommand } from "./show/flags.js";
import { sweepCommand } from "./sweep/flags.js";
import { validateCommand } from "./validate/flags.js";
import { addHelp, PROGRAM_HELP } from "./help.js";
import type { CommandDefinition } from "./shared/command-definition.js";

/** Takes the command's arguments, then its flags, then an AbortSignal for Ctrl-C. Returns the exit code. */
type Handler = (...args: never[]) => number | Promise<number>;

/** In the order of `--help`. A handler is imported only when its command runs, which keeps start-up quick. */
const COMMANDS: [CommandDefinition, () => Promise<Handler>][] = [
  [runCommand, async () => (await import("./run/command.js")).run],
  [measureCommand, async () => (await import("./measure/command.js")).measure],
  [compareCommand, async () => (await import("./compare/command.js")).compare],
  [sweepCommand, async () => (await import("./sweep/command.js")).sweep],
  [mergeCommand, async () => (await import("./merge/command.js")).merge],
  [replayCommand, async () => (await import("./replay/command.js")).replay],
  [scanCommand, async () => (await import("./scan/command.js")).scan],
  [calibrateCommand, async () => (await import("./calibrate/command.js")).calibrate],
  [gamedayCommand, async () => (await import("./gameday/command.js")).gameday],
  [inspectCommand, async () => (await import("./inspect/command.js")).inspect],
  [actCommand, async () => (await import("./act/command.js")).act],
  [reportCommand, async () => (await import("./report/command.js")).report],
  [listCommand, async () => (await import("./list/command.js")).list],
  [showCommand, async () => (await import("./show/command.js")).show],
  [validateCommand, async () => (await import("./validate/command.js")).validate],
  [initCommand, async () => (await import("./init/command.js")).init],
  [cleanCommand, async () => (await import("./clean/command.js")).clean],
  [clusterCommand, async () => (await import("./cluster/command.js")).cluster],
];

/** `execute` runs the chosen command's work. Whoever wants only the parser passes one that does nothing. */
export function declareCommands(
  program: Command,
  execute: (work: (signal: AbortSignal) => Promise<number>) => Promise<void>,
): void {
  for (const [{ name, description, addFlags, help }, loadHandler] of COMMANDS) {
    const command = program.command(name).description(description);
    addFlags(command);
    addHelp(command, help);
    command.action(() =>
      execute(async (signal) => {
        const handler = await loadHandler();
        return handler(...([...command.processedArgs, command.opts(), signal] as never[]));
      }),
    );
  }
  addHelp(program, PROGRAM_HELP);
}
