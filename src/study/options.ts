// The library's options. Test runners check no types, and a misspelt option must not quietly test something else.
import { InputError } from "../protocol/errors.js";
import { quote, suggest } from "../protocol/values.js";
import type { StudyOptions } from "./conduct.js";

const STUDY_OPTIONS: (keyof StudyOptions)[] = [
  "watchdog",
  "fleet",
  "set",
  "seeds",
  "firstSeed",
  "workers",
  "out",
  "signal",
  "onProgress",
];

/** `own` names the options that this command has beyond those of every study. */
export function checkOptions<Options extends StudyOptions>(
  command: string,
  options: Options,
  own: (keyof Options & string)[] = [],
): void {
  const known: string[] = [...STUDY_OPTIONS, ...own];
  const unknown = Object.keys(options).find((name) => !known.includes(name));
  if (unknown !== undefined) {
    throw new InputError(`${command} has no option ${quote(unknown)}; ${suggest(unknown, known)}`);
  }
  if (options.set !== undefined && !Array.isArray(options.set)) {
    throw new InputError('The option set is a list, such as ["scenario.duration=90m"]');
  }
}
