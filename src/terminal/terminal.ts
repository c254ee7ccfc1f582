// Colours, tables and safe text for a terminal.
import { isatty } from "node:tty";
import { stripVTControlCharacters } from "node:util";
import Table from "cli-table3";
import picocolors from "picocolors";

const isEnvSet = (name: string): boolean => (process.env[name] ?? "") !== "";

export const colors = picocolors.createColors(
  !isEnvSet("NO_COLOR") && (isEnvSet("FORCE_COLOR") || (isatty(1) && process.env.TERM !== "dumb")),
);

/** Users' text, made safe to print on one line. */
export function sanitize(text: string): string {
  return stripVTControlCharacters(text).replace(/[\p{Cc}\u202a-\u202e\u2066-\u2069]+/gu, " ");
}

const BORDERS = ["top", "bottom"].flatMap((edge) => [edge, `${edge}-mid`, `${edge}-left`, `${edge}-right`]);
const NO_LINES = Object.fromEntries(
  [...BORDERS, "left", "left-mid", "mid", "mid-mid", "right", "right-mid"].map((name) => [name, ""]),
);

/** Aligned columns without borders. `head` may be empty. */
export function table(head: string[], rows: string[][]): string {
  const layout = new Table({
    head: head.map((title) => colors.dim(title)),
    chars: { ...NO_LINES, middle: "  " },
    style: { head: [], border: [], "padding-left": 0, "padding-right": 0 },
  });
  layout.push(...rows);
  return layout.toString().replace(/ +$/gm, "");
}
