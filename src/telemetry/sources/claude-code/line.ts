// The parts of a Claude Code line that we use. The format has no specification, so nothing here is taken on trust.
import { crc32 } from "node:zlib";

const SUMMARY_LENGTH = 200;
const CHARACTERS_A_TOKEN = 3.5;
const TOKENS_A_CALL = 50;
const DEEPEST_ARGUMENT = 32;

export type Fields = Record<string, unknown>;

export const isFields = (value: unknown): value is Fields =>
  typeof value === "object" && value !== null && !Array.isArray(value);
export const textOf = (value: unknown): string | undefined => (typeof value === "string" ? value : undefined);
export const amountOf = (value: unknown): number | undefined =>
  typeof value === "number" && value >= 0 && value < 1e12 ? Math.round(value) : undefined;

/** Unix seconds, or NaN. */
export function timeOf({ timestamp }: Fields): number {
  return typeof timestamp === "string" && timestamp[4] === "-" ? Date.parse(timestamp) / 1000 : NaN;
}

export function blocksOf(content: unknown): Fields[] {
  if (typeof content === "string") return [{ type: "text", text: content }];
  return Array.isArray(content) ? content.filter(isFields) : [];
}

/** All that the model had before it. */
export function contextOf(usage: Fields): number {
  const cached = (amountOf(usage.cache_creation_input_tokens) ?? 0) + (amountOf(usage.cache_read_input_tokens) ?? 0);
  return (amountOf(usage.input_tokens) ?? 0) + cached;
}

/** About how many tokens the model spent on a block. */
export function tokensOf(block: Fields): number {
  if (block.type === "tool_use") return TOKENS_A_CALL + charactersOf(block.input, 0) / CHARACTERS_A_TOKEN;
  return (textOf(block.text) ?? textOf(block.thinking) ?? "").length / CHARACTERS_A_TOKEN;
}

function charactersOf(value: unknown, depth: number): number {
  if (typeof value === "string") return value.length + 2;
  if (typeof value !== "object" || value === null || depth > DEEPEST_ARGUMENT) return 4;
  let characters = 2;
  for (const key in value) characters += key.length + 4 + charactersOf((value as Fields)[key], depth + 1);
  return characters;
}

/** A result's start. A checksum stands for the rest, so that two summaries are equal only if the results are. */
export function summaryOf(content: unknown): string {
  const whole = textOf(content) ?? blocksOf(content).map(contentOf).join("\n");
  if (whole.length <= SUMMARY_LENGTH) return whole;
  // Joined, because a slice would keep the whole result in memory.
  return [whole.slice(0, SUMMARY_LENGTH), crc32(whole).toString(16)].join("… ");
}

function contentOf({ type, text, source, tool_name }: Fields): string {
  const data = isFields(source) ? textOf(source.data) : undefined;
  return textOf(text) ?? `[${textOf(type) ?? ""} ${data?.length ?? textOf(tool_name) ?? ""}]`;
}

/** The time that a tool says it took, in seconds. */
export function ownTimeOf({ toolUseResult: result }: Fields): number | undefined {
  if (!isFields(result)) return undefined;
  const { durationMs, totalDurationMs, durationSeconds } = result;
  const own_ms = amountOf(
    typeof durationSeconds === "number" ? durationSeconds * 1000 : (durationMs ?? totalDurationMs),
  );
  return own_ms === undefined ? undefined : own_ms / 1000;
}
