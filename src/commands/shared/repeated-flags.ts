import type { Command } from "commander";
import { warnOnce } from "../../config/files/warnings.js";
import { normalizeName } from "../../text/names.js";

/** Flags that may be repeated, each time with `key=value`. */
const KEYED_FLAGS = ["set", "margin"];

/** Returns a function to call after parsing. It warns of each value that a later one has silently replaced. */
export function watchRepeatedFlags(command: Command): () => void {
  const given: { name: string; attribute: string; text: string }[] = [];
  for (const option of command.options.filter(({ required, optional }) => required || optional)) {
    const [name, attribute] = [option.name(), option.attributeName()];
    command.on(`option:${name}`, (text: string | null) => given.push({ name, attribute, text: text ?? "" }));
  }
  const targetOf = ({ name, attribute, text }: (typeof given)[number]): string | undefined => {
    if (!Array.isArray(command.getOptionValue(attribute))) return name;
    // Two maps for one path are merged.
    const key = KEYED_FLAGS.includes(name) ? /^([^=]*)=(?!\s*\{)/.exec(text)?.[1] : undefined;
    return key && `${name} ${normalizeName(key)}`;
  };
  return () => {
    const last = new Map(given.map((flag) => [targetOf(flag), flag]));
    last.delete(undefined);
    for (const flag of given) {
      const { name, text } = last.get(targetOf(flag)) ?? flag;
      // The values are left out where they may hold a password or a token.
      const shown = (value: string): string => (value.includes("://") ? `--${name}` : `--${name} ${value}`);
      if (text !== flag.text)
        warnOnce(`${shown(flag.text)} has no effect, since ${shown(text)} comes after it; keep one`);
    }
  };
}
