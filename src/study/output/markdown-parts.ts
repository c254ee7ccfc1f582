// The pieces that a study's Markdown is made of. Users' text gets into it only through these.
const WORD_JOINER = "&#8288;";

export function table(head: readonly string[], rows: readonly (readonly string[])[]): string {
  const lines = [head.map(text), head.map(() => "---"), ...rows.map((cells) => cells.map(text))];
  return lines.map((cells) => `| ${cells.join(" | ")} |`).join("\n");
}

export function folded(title: string, body: string): string[] {
  return body === "" ? [] : [`<details><summary>${title}</summary>`, body, "</details>"];
}

/** Indented, so that there is no fence for a line to close. */
export function code(lines: readonly string[]): string {
  return lines.map((line) => `    ${oneLine(line)}`).join("\n");
}

/** Nothing in it becomes markup, nor a link, mention, issue reference or emoji where a forge would make one. */
export function text(words: string): string {
  return oneLine(words).replace(/[\\`*_[\]<>&|~$!]|[@#:](?=\S)|(?<=www)\./gi, (mark) =>
    "@#:.".includes(mark) ? `${mark}${WORD_JOINER}` : `&#${mark.charCodeAt(0)};`,
  );
}

function oneLine(words: string): string {
  return words.replace(/[\p{Cc}\p{Zl}\p{Zp}]/gu, " ");
}
