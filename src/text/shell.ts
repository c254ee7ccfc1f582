/** The words of a line that `formatShellCommand` wrote, each with its quotes. */
export function splitShellCommand(line: string): string[] {
  return line.match(/(?:'[^']*'|\\'|[^\s'])+/g) ?? [];
}

/** Joins the words into a command line, quoting those that a POSIX shell would split or expand. */
export function formatShellCommand(words: string[]): string {
  return words.map((word) => (/^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`)).join(" ");
}
