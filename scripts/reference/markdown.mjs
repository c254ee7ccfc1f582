export const code = (text) => `\`${text}\``;
export const codes = (texts) => texts.map(code).join(", ");
export const capitalised = (text) => text.replace(/^[a-z]/, (first) => first.toUpperCase());

const row = (cells) => `| ${cells.map((cell) => String(cell).replaceAll("|", "\\|")).join(" | ")} |`;
export const table = (head, rows) => [row(head), `|${"---|".repeat(head.length)}`, ...rows.map(row)].join("\n");

/** Pairs each entry of a registry that holds no words with the words for it here. Neither may have an entry more. */
export function explained(registry, words) {
  const unpaired = Object.keys({ ...registry, ...words }).filter((key) => !(key in registry && key in words));
  if (unpaired.length > 0) throw new Error(`scripts/reference/ is out of step on ${unpaired.join(", ")}.`);
  return Object.entries(registry).map(([key, entry]) => [key, entry, words[key]]);
}
