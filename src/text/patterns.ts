// Users' patterns. Nothing here backtracks, so no match takes longer than the pattern's size times the text's.
import { createRequire } from "node:module";
import { LRUCache } from "lru-cache";

export type TextTest = (text: string) => boolean;

export function anyOf(tests: TextTest[]): TextTest {
  return (text) => tests.some((test) => test(text));
}

/** `*` stands for any text. This runs for every tool call, and `indexOf` is several times as fast as RE2. */
export function wildcard(pattern: string): TextTest {
  const [head = "", ...pieces] = pattern.split("*");
  const tail = pieces.pop();
  if (tail === undefined) return (text) => text === head;
  return (text) => {
    if (!text.startsWith(head)) return false;
    let from = head.length;
    for (const piece of pieces) {
      const at = text.indexOf(piece, from);
      if (at < 0) return false;
      from = at + piece.length;
    }
    return text.length - tail.length >= from && text.endsWith(tail);
  };
}

/** `*` stays within one name, and `**` stands for any number of names, none included. */
export function pathWildcard(pattern: string): TextTest {
  const names = shiftSurrogates(pattern).split("/");
  if (names.every((name) => name === "**")) return () => true;
  const escaped = (name: string): string => name.replace(/[$()+.?[\\\]^{|}]/g, "\\$&").replaceAll("*", "[^/]*");
  const test = re2Regex(`^${names.map((name) => (name === "**" ? "(?:/[^/]*)*" : `/${escaped(name)}`)).join("")}$`);
  return (path) => test(`/${shiftSurrogates(path)}`);
}

/** A study compiles the same patterns for thousands of sessions. */
const compiled = new LRUCache<string, TextTest>({
  max: 1000,
  memoMethod(source) {
    // Most runs have no regular expression, so the library is loaded on demand.
    const { RE2JS } = createRequire(import.meta.url)("re2js") as typeof import("re2js");
    const regex = RE2JS.compile(source);
    return (text) => regex.test(text);
  },
});

/** Searches for an expression in RE2's syntax. Throws on a bad one. */
export function re2Regex(source: string): TextTest {
  return compiled.memo(source);
}

const JS_TOKEN = new RegExp(
  [
    /(?<backtracks>\(\?(?!:|<[^=!])|\\[1-9k]|\\c(?![A-Za-z]))/,
    /(?<group>\((?:\?:|\?<[^>]*>)?)/,
    /(?<count>\{\d+(?:,\d*)?\})/,
    /(?<character>\[(?:\\.|[^\\\]])*\]|\\(?:c.|x[\dA-Fa-f]{2}|u[\dA-Fa-f]{4}|0[0-7]{0,2}|[^bB])|[^\w\\|)*+?^$])/,
    /\\?./,
  ]
    .map(({ source }) => source)
    .join("|"),
  "gs",
);
/** RE2 copies what a count repeats, so a large one makes every search slow. */
const MAX_COUNT = 16;

/**
 * Searches for a valid expression in JavaScript's syntax, with JavaScript's meaning. Undefined if RE2 cannot: for a
 * lookaround, a backreference or a large count.
 */
export function jsRegex(source: string): TextTest | undefined {
  let translated = "";
  for (const { 0: token, groups = {} } of source.matchAll(JS_TOKEN)) {
    if (groups.backtracks || groups.count?.match(/\d+/g)?.some((digits) => Number(digits) > MAX_COUNT)) return;
    if (groups.group) translated += "(?:";
    else if (groups.count) translated += token.replace(/\b0+\B/g, "");
    else translated += groups.character ? re2Class(token) : token;
  }
  try {
    const test = re2Regex(translated);
    return (text) => test(shiftSurrogates(text));
  } catch {
    // Counts within counts, or groups within groups, are over RE2's own limits.
    return undefined;
  }
}

const SURROGATE_SHIFT = 0x10000;

/** JavaScript sees an emoji as two characters and RE2 as one, so each half becomes a code point of its own. */
function shiftSurrogates(text: string): string {
  return text.replace(/[\ud800-\udfff]/g, (half) => String.fromCodePoint(half.charCodeAt(0) + SURROGATE_SHIFT));
}

let allCodeUnits: string | undefined;

/** The two syntaxes disagree on `.`, `\s`, `[^]` and many escapes, so this lists what JavaScript itself matches. */
function re2Class(character: string): string {
  allCodeUnits ??= Array.from({ length: 0x10000 }, (_, unit) => String.fromCharCode(unit)).join("");
  const range = (first: number, last: number): string => `\\x{${first.toString(16)}}-\\x{${last.toString(16)}}`;
  let ranges = "";
  for (const { 0: run, index: first } of allCodeUnits.matchAll(new RegExp(`${character}+`, "g"))) {
    const last = first + run.length - 1;
    ranges += range(first, last) + (last < 0xd800 ? "" : range(first + SURROGATE_SHIFT, last + SURROGATE_SHIFT));
  }
  return `[${ranges || `^${range(0, 0x10ffff)}`}]`;
}
