// Pieces that every study's terminal output is made of.
import type { Verdict } from "../../protocol/result.js";
import type { Plan } from "../../study/plan.js";
import { counted } from "../../words.js";
import { colors, plain } from "../terminal.js";

export const COLUMNS = 100;

export function paint(verdict: Verdict, text: string): string {
  return { pass: colors.green, fail: colors.red, inconclusive: colors.yellow }[verdict](text);
}

export function paintChange(change: string, text: string): string {
  return change === "better" ? colors.green(text) : change === "worse" ? colors.red(text) : text;
}

/** Prose, as text, broken between words. */
export function wrap(text: string, columns = COLUMNS): string {
  const line = new RegExp(`\\S.{0,${columns - 1}}(?= |$)|\\S+`, "g");
  return (plain(text).match(line) ?? []).join("\n");
}

export function verdictLine(verdict: Verdict, explanation: string): string {
  const word = verdict.toUpperCase();
  return wrap(`${word}: ${explanation}`).replace(word, colors.bold(paint(verdict, word)));
}

export function warningLines(warnings: readonly string[]): string[] {
  return warnings.map((warning) => colors.yellow(wrap(`Warning: ${warning}`)));
}

/** Every study's first line, which says that nothing in it is real. */
export function openingLine({ command, scenarios, seeds, first_seed }: Plan): string {
  const size = `${counted(scenarios.length, "scenario")}, ${counted(seeds, "seed")} from ${first_seed}`;
  return `${colors.bold(command)}: ${size}, on the embedded engine (every part is simulated)`;
}

/** Paragraphs with an empty line between them. Empty ones are left out. */
export function paragraphs(...groups: (readonly string[])[]): string {
  return groups.flatMap((lines) => (lines.length > 0 ? lines.join("\n") : [])).join("\n\n");
}
