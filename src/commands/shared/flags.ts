// Parsers and help text for flags of any command.
import { InvalidArgumentError } from "commander";

export const JSON_FLAG_HELP = "print the result alone, as JSON";

export function wholeNumber(min: number, max: number): (text: string) => number {
  return (text) => {
    const value = /^\s*\d[\d_]*\s*$/.test(text) ? Number(text.replaceAll("_", "")) : NaN;
    if (!(value >= min && value <= max)) throw new InvalidArgumentError(`Give a whole number from ${min} to ${max}.`);
    return value;
  };
}

/** For a flag that may be given more than once. */
export function collect(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}

export function oneOf<const T extends string>(choices: readonly T[]): (text: string) => T {
  return (text) => {
    const chosen = choices.find((choice) => choice === text.trim().toLowerCase());
    if (chosen === undefined) throw new InvalidArgumentError(`Give one of ${choices.join(", ")}.`);
    return chosen;
  };
}
