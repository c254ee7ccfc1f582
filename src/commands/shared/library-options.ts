// Checks the library's options at run time. Test runners check no types, and a misspelt option must not be ignored.
import { InputError } from "../../protocol/errors.js";
import { suggest } from "../../text/names.js";
import { quote } from "../../text/format.js";

export function checkOptions<Options extends { set?: readonly string[] }>(
  command: string,
  options: Options,
  known: (keyof Options & string)[],
): void {
  const unknown = Object.keys(options).find((name) => !(known as string[]).includes(name));
  if (unknown !== undefined) {
    throw new InputError(`${command} has no option ${quote(unknown)}; ${suggest(unknown, known)}`);
  }
  if (options.set !== undefined && !Array.isArray(options.set)) {
    throw new InputError('The option set is a list, such as ["scenario.duration=90m"]');
  }
}
