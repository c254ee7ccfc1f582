// A rule's expression, checked at load and cheap to evaluate.
import { Environment } from "@marcbachmann/cel-js";
import { LRUCache } from "lru-cache";
import { InputError } from "../../protocol/errors.js";
import { compileMatches } from "./matches.js";
import { translate, type RuleValue, type ValueType, type Variables } from "./to-cel.js";

export interface Expression {
  /** The signals and params that it reads. */
  signals: string[];
  params: string[];
  /** Set if it only compares one signal with a constant. */
  comparison?: Comparison;
  /** `values` are those of `signals`, in that order, and all present. */
  evaluate(values: readonly RuleValue[]): unknown;
}

interface Comparison {
  operator: string;
  value: RuleValue;
}

interface Program {
  type: string;
  comparison?: Comparison;
  evaluate: Expression["evaluate"];
}

const CEL_TYPES = { number: "double", string: "string", boolean: "bool" };
const TYPE_NAMES: Record<string, string> = { double: "a number", string: "text", bool: "true or false" };

/** Bounded, since a sweep compiles a new program for each value of a param. */
const programs = new LRUCache<string, Program>({ max: 10_000 });
const base = new Environment()
  .registerFunction("min(double, double): double", (a: number, b: number) => Math.min(a, b))
  .registerFunction("max(double, double): double", (a: number, b: number) => Math.max(a, b))
  .registerFunction("abs(double): double", (a: number) => Math.abs(a))
  .registerFunction("string.boundedMatches(string): bool", (text: string, pattern: string) =>
    compileMatches(pattern)(text),
  )
  .registerOperator("double % double", (a: number, b: number) => a % b);

/** Throws an InputError, one problem a line, for an unknown name, a syntax error or a wrong type. */
export function compileExpression(source: string, variables: Variables, want?: ValueType): Expression {
  const { cel, signals, params } = translate(source, variables);
  const types = signals.map((name) => CEL_TYPES[variables.signals[name]?.type ?? "number"]);
  const key = `${types.join()}|${cel}`;
  const program = programs.get(key) ?? compile(cel, types, source);
  programs.set(key, program);
  if (want ? program.type !== CEL_TYPES[want] : !TYPE_NAMES[program.type]) {
    const wanted = want ? TYPE_NAMES[CEL_TYPES[want]] : "a number, text, true or false";
    const advice = want === "boolean" ? "; compare it with something, as in x > 5" : "";
    throw new InputError(
      `the expression gives ${TYPE_NAMES[program.type] ?? "a list"}, and must give ${wanted}${advice}`,
    );
  }
  return { signals, params, comparison: program.comparison, evaluate: program.evaluate };
}

function comparisonIn(cel: string): Comparison | undefined {
  const [, operator, literal] = /^v0 ([<>]=?|[=!]=) ([\d.]+e[-+]\d+|"[^"\\]*") *$/.exec(cel) ?? [];
  return operator === undefined ? undefined : { operator, value: JSON.parse(literal ?? "") as RuleValue };
}

/** A fast path for the most common kind of condition. CEL takes many times as long. */
function compare({ operator, value }: Comparison): Expression["evaluate"] {
  return (values) => {
    const read = values[0] as RuleValue;
    if (read === value) return operator === "==" || operator === "<=" || operator === ">=";
    return (
      operator === "!=" ||
      (read < value ? operator === "<" || operator === "<=" : operator === ">" || operator === ">=")
    );
  };
}

function compile(cel: string, types: string[], source: string): Program {
  const environment = base.clone();
  types.forEach((type, index) => environment.registerVariable(`v${index}`, type));
  const { type = "", error } = environment.check(cel);
  if (error) throw new InputError(explain(error, source));
  const comparison = comparisonIn(cel);
  if (comparison) return { type, comparison, evaluate: compare(comparison) };
  const run = environment.parse(cel);
  run.check();
  // Getters read the caller's values where they are, so a call copies nothing.
  let current: readonly RuleValue[] = [];
  const context = {};
  types.forEach((_type, index) => Object.defineProperty(context, `v${index}`, { get: () => current[index] }));
  return {
    type,
    evaluate(values) {
      current = values;
      return run(context) as unknown;
    },
  };
}

/** CEL's messages point into the translation, which the user never saw. */
function explain(error: { name: string; code: string; summary: string }, source: string): string {
  if (error instanceof RangeError) return "the expression is nested too deeply; split it into rules";
  if (error.name !== "ParseError") {
    const cause = error.summary
      .replace(/^(no such overload:|found no matching overload for)/, "cannot work out")
      .replace("boundedMatches", "matches")
      .replace(/\bdouble\b/g, "number")
      .replace(/\bstring\b/g, "text")
      .replace(/\bbool\b/g, "boolean");
    const chained = /boolean [<>]/.test(cause) ? "write a < b and b < c for a < b < c" : "use values of fitting types";
    return `the expression has a wrong type (${cause}); ${chained}`;
  }
  if (error.code === "limit_exceeded") return `the expression is too large (${error.summary}); split it into rules`;
  let advice = "check that each bracket is closed, and that each operator has a value on both sides";
  if (/\d\s*%\s*($|\)|&|\||and\b|or\b)/i.test(source)) advice = "write a percentage as a plain number, without %";
  else if (/\d,\d/.test(source)) advice = "write a point for decimals, and nothing for thousands";
  return `the expression has a syntax error; ${advice}`;
}
