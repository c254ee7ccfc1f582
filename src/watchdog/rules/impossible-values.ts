// Finds the places where an expression compares a signal with a value that it never has.
import { parse, type ASTNode } from "@marcbachmann/cel-js";
import { quote } from "../../text/format.js";
import { canonical, suggest } from "../../text/names.js";
import { signals } from "../signals/index.js";
import type { Signal, SignalValue } from "../signals/signal.js";
import { compileMatches } from "./matches.js";
import { translate, type Variables } from "./to-cel.js";

export interface ImpossibleValue {
  value: SignalValue;
  message: string;
}

/** The names that a fleet's agents use, if the fleet is known. */
export type FleetNames = Partial<Record<NonNullable<Signal["names"]>, readonly string[]>>;

/** A signal as one side of a test. */
interface Operand extends Pick<Signal, "values" | "usualValues" | "range"> {
  name: string;
}

const MIRRORED: Record<string, string> = { "<": ">", "<=": ">=", ">": "<", ">=": "<=", "==": "==", "!=": "!=" };
const TEXT_TESTS: Record<string, (text: string, part: string) => boolean> = {
  contains: (text, part) => text.includes(part),
  startsWith: (text, part) => text.startsWith(part),
  endsWith: (text, part) => text.endsWith(part),
  boundedMatches: (text, pattern) => compileMatches(pattern)(text),
};

/** `source` must compile. */
export function findImpossibleValues(
  source: string,
  params: Variables["params"],
  fleet: FleetNames = {},
): ImpossibleValue[] {
  const translation = translate(source, { signals, params });

  function operandOf(node: ASTNode): Operand | undefined {
    if (node.op === "rcall" && node.args[0] === "lowerAscii") {
      const inner = operandOf(node.args[1]);
      const lower = (texts?: readonly string[]): string[] | undefined => texts?.map((text) => text.toLowerCase());
      return (
        inner && {
          name: `${inner.name}.lowerAscii()`,
          values: lower(inner.values),
          usualValues: lower(inner.usualValues),
        }
      );
    }
    const name = node.op === "id" ? translation.signals[Number(node.args.slice(1))] : undefined;
    if (name === undefined) return undefined;
    const { values, usualValues, range, names } = signals[name] as Signal;
    return { name, values, range, usualValues: names ? fleet[names] : usualValues };
  }

  function checkPair(one: ASTNode, operator: string, other: ASTNode): ImpossibleValue[] {
    const [operand, value] = [operandOf(one), constantOf(other)];
    if (operand === undefined || value === undefined) return [];
    const message =
      typeof value === "number" ? checkNumber(operand, operator, value) : checkText(operand, operator, `${value}`);
    return message === undefined ? [] : [{ value, message }];
  }

  function visit(node: unknown): ImpossibleValue[] {
    if (Array.isArray(node)) return node.flatMap(visit);
    if (typeof node !== "object" || node === null) return [];
    const test = node as ASTNode;
    const inner = visit(test.args);
    if (test.op === "rcall" && test.args[2][0])
      return [...inner, ...checkPair(test.args[1], test.args[0], test.args[2][0])];
    const mirrored = MIRRORED[test.op];
    if (test.op !== "in" && mirrored === undefined) return inner;
    const [left, right] = test.args as [ASTNode, ASTNode];
    if (mirrored !== undefined)
      return [...inner, ...checkPair(left, test.op, right), ...checkPair(right, mirrored, left)];
    return [...inner, ...(right.op === "list" ? right.args : []).flatMap((item) => checkPair(left, "==", item))];
  }

  return visit(parse(translation.cel).ast);
}

function constantOf(node: ASTNode): SignalValue | undefined {
  if (node.op === "value") return node.args as SignalValue;
  const negated = node.op === "-_" ? constantOf(node.args) : undefined;
  return typeof negated === "number" ? -negated : undefined;
}

function checkText({ name, values, usualValues = [] }: Operand, operator: string, text: string): string | undefined {
  const holds = TEXT_TESTS[operator];
  if (holds !== undefined) {
    if (values === undefined || values.some((value) => holds(value, text))) return undefined;
    return `no value of ${name} fits ${quote(text)}; its values are ${values.join(", ")}`;
  }
  if (operator !== "==" && operator !== "!=") return undefined;
  if (values !== undefined)
    return values.includes(text) ? undefined : `${name} is never ${quote(text)}; ${suggest(text, values)}`;
  // Any other text may come, so only another spelling of a known one is suspect.
  const meant = canonical(text, usualValues) ?? text;
  return meant === text ? undefined : `${name} is spelled ${quote(meant)}, which does not equal ${quote(text)}`;
}

function checkNumber({ name, range }: Operand, operator: string, value: number): string | undefined {
  const { min = 0, max = Infinity } = range ?? {};
  const isOutside = value < min || value > max;
  const never = {
    "<": value <= min,
    "<=": value < min,
    ">": value >= max,
    ">=": value > max,
    "==": isOutside,
    "!=": isOutside,
  };
  if (!never[operator as keyof typeof never]) return undefined;
  const bounds = max === Infinity ? `${min} or more` : `from ${min} to ${max}`;
  return `${name} is never ${operator.endsWith("==") || operator === "!=" ? "" : `${operator} `}${value}; it is ${bounds}`;
}
