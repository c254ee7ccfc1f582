// What `--help` says after the options, and what follows a mistake on the command line.
import { join } from "node:path";
import type { Command } from "commander";
import { PACKAGE_ROOT } from "../../package.js";
import { type Guide, GUIDES } from "./guides.js";

export const JSON_ONLY = "print the result alone, as JSON";

const EXAMPLES_AFTER_MISTAKE = 3;

/** For a program that has all its commands. */
export function addGuides(program: Command): void {
  for (const command of [program, ...program.commands]) {
    const guide = GUIDES[command.name()];
    if (guide !== undefined) addGuide(command, guide);
  }
}

function addGuide(command: Command, { notes, examples, pages }: Guide): void {
  const list = (title: string, lines: string[]): string => [title, ...lines].join("\n  ");
  const typed = examples.map((example) => `fleet-chaos ${example}`);
  const paths = pages.map((page) => join(PACKAGE_ROOT, "docs", page));
  const help = [notes?.trim() ?? [], list("Examples:", typed), list("Manual:", paths)].flat();
  const afterMistake = [
    `Usage: ${command.createHelp().commandUsage(command)}`,
    list("Examples:", typed.slice(0, EXAMPLES_AFTER_MISTAKE)),
    "Add --help for more.",
  ];
  command.addHelpText("after", `\n${help.join("\n\n")}`).showHelpAfterError(`\n${afterMistake.join("\n")}`);
}
