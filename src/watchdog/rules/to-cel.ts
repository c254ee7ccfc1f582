// Translates a rule's expression to CEL. CEL has no `and`, `not` or `5m`, and does not mix integers with doubles,
// so every number becomes a double here. Params are filled in, and each signal becomes a plain variable.
import { InputError } from "../../protocol/errors.js";
import { duration } from "../../text/value-codecs.js";
import { canonical, nearest, suggest } from "../../text/names.js";
import { quote } from "../../text/format.js";
import { compileMatches } from "./matches.js";

export type RuleValue = number | string | boolean;
export type ValueType = "number" | "string" | "boolean";

export interface Variables {
  signals: Readonly<Record<string, { type: ValueType }>>;
  params: Readonly<Record<string, RuleValue>>;
}

export interface Translation {
  /** The CEL source, in which `v0` is the first of `signals`, and so on. */
  cel: string;
  signals: string[];
  params: string[];
}

const KEYWORDS = new Map([
  ["and", "&&"],
  ["or", "||"],
  ["not", "not"],
  ["in", "in"],
  ["true", "true"],
  ["false", "false"],
]);
const FUNCTIONS = ["min", "max", "abs"];
const METHODS = ["contains", "startsWith", "endsWith", "matches", "lowerAscii"];
const COMMON_MISTAKES = new Map([
  ["=", "write == to compare"],
  ["===", "write =="],
  ["!==", "write !="],
  ["<>", "write !="],
  ["=>", "write >="],
  ["=<", "write <="],
  ["&", "write and, or &&"],
  ["|", "write or, or ||"],
  ['"', "its text has no closing quote"],
  ["'", "its text has no closing quote"],
]);

const TEXT = /"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'/;
const NUMBER = /(?:\d[\d_]*(?:\.\d+)?|\.\d+)(?:e[-+]?\d+)?/;
// What follows a number is its unit, unless it is `and`, `or` or `in`.
const UNITS = /(?:\s*(?!(?:and|or|in)\b)[a-z]+(?:\s*\d+(?:\.\d+)?)?)*/;
const METHOD = /\.\s*[a-z_]\w*(?=\s*\()/;
const NAME = /[a-z_]\w*(?:\.[a-z_]\w*\b(?!\s*\())*/;
const SYMBOL = /[=!]==|[<>=!]=|=[<>]|<>|&&|\|\||\S/;
const TOKEN = new RegExp(
  `(${TEXT.source})|(${NUMBER.source})(${UNITS.source})|(${METHOD.source})|(${NAME.source})(\\s*\\()?|${SYMBOL.source}`,
  "gis",
);

export function isReserved(name: string): boolean {
  return KEYWORDS.has(name);
}

export function translate(source: string, variables: Variables): Translation {
  const signals: string[] = [];
  const params = new Set<string>();
  const problems = new Set<string>();

  function reject(message: string): string {
    problems.add(message);
    return "";
  }

  function valueOf(written: string): string {
    const isParam = Object.hasOwn(variables.params, written);
    const isSignal = Object.hasOwn(variables.signals, written);
    if (isParam && isSignal) return reject(`${quote(written)} is a signal too; rename the param`);
    if (isParam) {
      params.add(written);
      return literal(variables.params[written] ?? 0);
    }
    if (isSignal) {
      if (!signals.includes(written)) signals.push(written);
      return `v${signals.indexOf(written)}`;
    }
    const names = [...Object.keys(variables.params), ...Object.keys(variables.signals)];
    const name = canonical(written, names);
    return name === undefined ? reject(unknownName(written, names)) : valueOf(name);
  }

  function functionName(name: string, options: string[]): string {
    return canonical(name, options) ?? reject(`unknown function ${quote(name)}; ${suggest(name, options)}`);
  }

  function numberOf(digits: string, units: string): string {
    const seconds = units === "" ? undefined : duration.safeParse(digits + units);
    if (seconds?.error) return reject(seconds.error.issues[0]?.message ?? "");
    const value = seconds?.data ?? Number(digits.replaceAll("_", ""));
    return Number.isFinite(value) ? literal(value) : reject(`${quote(digits)} is too large a number`);
  }

  const tokens = [...source.matchAll(TOKEN)].flatMap(([token, text, digits, units = "", method, name, call]) => {
    if (text !== undefined) return literal(unquote(text));
    if (digits !== undefined) return numberOf(digits, units);
    if (method !== undefined) return `.${functionName(method.slice(1).trim(), METHODS)}`;
    if (name === undefined) return symbolOf(token, reject);
    const word = KEYWORDS.get(name.toLowerCase());
    return call === undefined ? (word ?? valueOf(name)) : [word ?? functionName(name, FUNCTIONS), "("];
  });
  if (problems.size === 0) rejectRuntimeErrors(tokens, reject);
  if (problems.size > 0) throw new InputError([...problems].join("\n"));
  // CEL's own `matches` has no bound on its time, and cannot be replaced.
  const cel = parenthesiseNots(tokens).map((token) => (token === ".matches" ? ".boundedMatches" : token));
  return { cel: cel.join(" "), signals, params: [...params] };
}

/** The parts of a checked expression that must all hold. One part, unless `and` is its outermost operator. */
export function splitAtAnd(source: string): string[] {
  const parts: string[] = [];
  let depth = 0;
  let start = 0;
  for (const { 0: token, 5: name, 6: call, index } of source.matchAll(TOKEN)) {
    const word = name ?? token;
    const operator = depth === 0 ? (KEYWORDS.get(word.toLowerCase()) ?? word) : "";
    if (operator === "||" || operator === "?") return [source];
    if (operator === "&&") {
      parts.push(source.slice(start, index));
      start = index + word.length;
    }
    if (call !== undefined || token === "(" || token === "[") depth++;
    if (token === ")" || token === "]") depth--;
  }
  return [...parts, source.slice(start)];
}

function unknownName(name: string, names: string[]): string {
  const match = nearest(name, names);
  const advice = match ? `did you mean ${quote(match)}? ` : "";
  const quotes = name.includes(".") ? "" : `Text needs quotes of its own, as in "'${name.slice(0, 60)}'".`;
  return `${quote(name)} is no signal or param${advice ? "; " : ". "}${advice}${quotes}`.trim();
}

function symbolOf(symbol: string, reject: (message: string) => string): string {
  if (/^([-+*/%<>!?:,()[\]]|[<>=!]=|&&|\|\|)$/.test(symbol)) return symbol;
  const advice = COMMON_MISTAKES.get(symbol) ?? (/[“”‘’]/.test(symbol) ? "use straight quotes" : "remove it");
  return reject(`${quote(symbol)} cannot stand here; ${advice}`);
}

/** Other backslashes are kept, so that a pattern such as "\d+" works as typed. */
function unquote(text: string): string {
  return text.slice(1, -1).replace(/\\(["'\\n])/g, (_all, escaped: string) => (escaped === "n" ? "\n" : escaped));
}

function literal(value: RuleValue): string {
  if (typeof value !== "number") return JSON.stringify(value);
  return value < 0 ? `(-${literal(-value)})` : value.toExponential();
}

/** A bad pattern or a list index could fail in the middle of a run, so both are rejected at load. */
function rejectRuntimeErrors(tokens: string[], reject: (message: string) => string): void {
  tokens.forEach((token, index) => {
    if (token === "[" && tokens[index - 1] !== "in") reject("a list can only follow in, as in x in [1, 2]");
    if (token !== ".matches") return;
    const [pattern = "", close] = tokens.slice(index + 2, index + 4);
    if (!pattern.startsWith('"') || close !== ")") return void reject("matches takes one text in quotes, or a param");
    try {
      compileMatches(JSON.parse(pattern) as string);
    } catch (error) {
      reject(`${(error as Error).message}; mend the pattern`);
    }
  });
}

/** `not` applies up to the next `and` or `or`, so `not a > b` is `!(a > b)`. CEL's own `!` binds tighter. */
function parenthesiseNots(tokens: string[]): string[] {
  const result: string[] = [];
  const openNots = [0];
  const closeNots = (): number => result.push(")".repeat(openNots.pop() ?? 0));
  tokens.forEach((token, index) => {
    if (["&&", "||", "?", ":", ",", ")", "]"].includes(token)) closeNots();
    if (["&&", "||", "?", ":", ",", "(", "["].includes(token)) openNots.push(0);
    if (token === "not" && tokens[index + 1] === "in")
      throw new InputError("write not before the whole test, as in not x in [1, 2]");
    if (token === "not") openNots.push((openNots.pop() ?? 0) + 1);
    result.push(token === "not" ? "!(" : token);
  });
  closeNots();
  return result;
}
