// Pieces that every study's terminal output is made of.
import type { Verdict } from "../../../protocol/result.js";
import type { StudyPlan } from "../../../study/plan.js";
import { formatCount } from "../../../text/format.js";
import { colorByVerdict, wrap } from "../../../terminal/paragraphs.js";
import { colors } from "../../../terminal/terminal.js";

export function colourChange(change: string, text: string): string {
  return change === "better" ? colors.green(text) : change === "worse" ? colors.red(text) : text;
}

export function verdictLine(verdict: Verdict, explanation: string): string {
  const word = verdict.toUpperCase();
  return wrap(`${word}: ${explanation}`).replace(word, colors.bold(colorByVerdict(verdict, word)));
}

export function warningLines(warnings: readonly string[]): string[] {
  return warnings.map((warning) => colors.yellow(wrap(`Warning: ${warning}`)));
}

/** Every study's first line, which says that nothing in it is real. */
export function studyHeading({ command, scenarios, seeds, first_seed }: StudyPlan): string {
  const size = `${formatCount(scenarios.length, "scenario")}, ${formatCount(seeds, "seed")} from ${first_seed}`;
  return `${colors.bold(command)}: ${size}, on the embedded engine (every part is simulated)`;
}
