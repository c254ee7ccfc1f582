// The pieces that our Markdown is made of. Users' text gets into it only through these.
const WORD_JOINER = "&#8288;";

/** Blocks with an empty line between them. Empty ones are left out. */
export function document(blocks: readonly string[]): string {
  return `${blocks.filter((block) => block !== "").join("\n\n")}\n`;
}

export function table(head: readonly string[], rows: readonly (readonly string[])[]): string {
  const lines = [head.map(escapeMarkdown), head.map(() => "---"), ...rows.map((cells) => cells.map(escapeMarkdown))];
  return lines.map((cells) => `| ${cells.join(" | ")} |`).join("\n");
}

/** The items are Markdown already. */
export function bulletList(items: readonly string[]): string {
  return items.map((item) => `- ${item}`).join("\n");
}

export function collapsible(title: string, body: string): string[] {
  return body === "" ? [] : [`<details><summary>${title}</summary>`, body, "</details>"];
}

/** Indented, so that there is no fence for a line to close. */
export function codeBlock(lines: readonly string[]): string {
  return lines.map((line) => `    ${oneLine(line)}`).join("\n");
}

/**
 * For the middle of a line. Nothing in it becomes markup, nor a link, mention, reference or emoji where a forge would
 * make one. What is harmless, such as the marks in `mcp_restart` and `12:30`, stays as it is for those who read the file.
 */
export function escapeMarkdown(words: string): string {
  return oneLine(words)
    .replace(/[\\`*[\]<>&|~$#]|(?<![a-z\d])_|_(?![a-z\d])/gi, "\\$&")
    .replace(/[@#](?=\S)|:(?=\/|[\w+-]+:(?!\d))|(?<=www)\./gi, `$&${WORD_JOINER}`);
}

/** A change of direction goes too, since it would reorder the words that follow. */
function oneLine(words: string): string {
  return words.replace(/[\p{Cc}\p{Zl}\p{Zp}\u202a-\u202e\u2066-\u2069]/gu, " ");
}
