import type { Command } from "commander";

/** What each command's `flags.ts` exports. `fleet-chaos --help` loads them all, so they import nothing heavy. */
export interface CommandDefinition {
  description: string;
  /** Declares the command's arguments and flags. */
  addFlags(command: Command): void;
  help: HelpText;
}

/** What `--help` says after the options. */
export interface HelpText {
  notes?: string;
  /** Without the program's name. The first few also follow a usage error, so put the simplest first. */
  examples: string[];
  /** Pages under docs/, which an installed package has too. */
  pages: string[];
}
