import fc from "fast-check";
import { expect, onTestFinished, test } from "vitest";
import { LIMITS } from "../../src/protocol/limits.js";
import { InputError } from "../../src/protocol/errors.js";
import { compileExpression } from "../../src/watchdog/rules/expression.js";

const signals = {
  "token_rate.ratio": { type: "number" },
  x: { type: "number" },
  "log.message": { type: "string" },
  yes: { type: "boolean" },
  no: { type: "boolean" },
} as const;
const params = { loop_ratio: 2000, below: -2, word: 'say "no"', on: true };
const now = { "token_rate.ratio": 4100, x: 5, "log.message": "denied 12 and not more", yes: true, no: false };

function evaluate(source, values = now) {
  const expression = compileExpression(source, { signals, params });
  return expression.evaluate(expression.signals.map((name) => values[name]));
}

test.each([
  ["x * 2", 10],
  ["1/2", 0.5],
  ["x == 5", true],
  ["x % 2", 1],
  ["x - below", 7],
  ["x / 0 > 1e9", true],
  ["1_000 + .5", 1000.5],
  ["max(x, 7) + min(x, 7) + abs(below)", 14],
  ["x in [1, 5]", true],
  ["token_rate.ratio > loop_ratio", true],
  ["Token_Rate.Ratio > LOOP_RATIO AND on", true],
  ["5m", 300],
  ["1m30s + 1.5 min + 500ms", 180.5],
  ["x < 1 min and x > 1s", true],
  ["x > 1 or x > 9 and no", true],
  ["not x > 6", true],
  ["not no and no", false],
  ["not (yes and no) and not not yes", true],
  ["not x == 5 or yes", true],
  ["not yes ? 1 : 2", 2],
  ["!no && (no || yes)", true],
  ["log.message == 'denied 12 and not more'", true],
  ['log.message.contains("12 and not")', true],
  ["log.message.matches('\\d+ and')", true],
  ["log.message.matches('(?<=denied )(?!13)\\d{1,99}')", true],
  ["log.message.matches('(\\d)\\1')", false],
  ["word", 'say "no"'],
  ["'it\\'s 5m'", "it's 5m"],
  ["x > 1\n  and yes\n", true],
])("%j gives %j", (source, value) => expect(evaluate(source)).toBe(value));

test.each([
  ["token_rate.ration > 1", 'did you mean "token_rate.ratio"?'],
  ["x > loop_rato", 'did you mean "loop_ratio"?'],
  ["log.message == denied", "Text needs quotes"],
  ["constructor > 1", "no signal or param"],
  ["log.message.contians('a')", 'did you mean "contains"?'],
  ["log.message.matches('(')", "mend the pattern"],
  ["x.matches('a')", "number.matches(text)"],
  ["x = 5", "write == to compare"],
  ["x >", "syntax error"],
  ["(x > 1", "syntax error"],
  ["not x > 1)", "syntax error"],
  ["not (x > 1", "syntax error"],
  ["x > 90%", "without %"],
  ["x > 1,5m", "a point for decimals"],
  ["x > 5 weeks", 'unknown unit "weeks"'],
  ["log.message == 'open", "no closing quote"],
  ["log.message > 5", "text > number"],
  ["1 < x < 9", "a < b and b < c"],
  ["x + 1", "gives a number, and must give true or false"],
  [`${"(".repeat(1000)}yes${")".repeat(1000)}`, "too large"],
])("%j is refused at load", (source, cause) => {
  const compile = () => compileExpression(source, { signals, params }, "boolean");
  expect(compile).toThrow(InputError);
  expect(compile).toThrow(cause);
});

test("every unknown name is reported at once", () => {
  expect(() => evaluate("xx > 1 and yess")).toThrow(/"xx".*\n"yess"/);
});

test("a param cannot hide a signal", () => {
  expect(() => compileExpression("x > 1", { signals, params: { x: 1 } })).toThrow("rename the param");
});

test("it names each signal and param that it reads, once and in order", () => {
  const expression = compileExpression("x > below and token_rate.ratio > x * below", { signals, params });
  expect(expression).toMatchObject({ signals: ["x", "token_rate.ratio"], params: ["below"] });
});

test("a program is compiled once, and never shared between different values of a param", () => {
  const over = (limit) => compileExpression("x > limit", { signals, params: { limit } });
  expect(over(1).evaluate).toBe(over(1).evaluate);
  expect([over(1).evaluate([5]), over(9).evaluate([5])]).toEqual([true, false]);
});

test("any number or text in a param keeps its value", () => {
  const values = fc.oneof(
    fc.double({ noNaN: true, noDefaultInfinity: true }),
    fc.string({ unit: "grapheme" }),
    fc.string({ unit: "binary-ascii" }),
  );
  const kept = (value) => compileExpression("value", { signals, params: { value } }).evaluate([]) === value;
  fc.assert(fc.property(values, kept), { seed: 1, numRuns: 300 });
});

test("and, or and not bind as they do in Python", () => {
  const term = fc.record({ nots: fc.nat(2), limit: fc.integer({ min: 3, max: 6 }) });
  const alternatives = fc.array(fc.array(term, { minLength: 1, maxLength: 3 }), { minLength: 1, maxLength: 3 });
  const agrees = (groups) => {
    const text = ({ nots, limit }) => `${"not ".repeat(nots)}x > ${limit}`;
    const holds = ({ nots, limit }) => now.x > limit === (nots % 2 === 0);
    const source = groups.map((group) => group.map(text).join(" and ")).join(" or ");
    return evaluate(source) === groups.some((group) => group.every(holds));
  };
  fc.assert(fc.property(alternatives, agrees), { seed: 1 });
});

test("whatever is typed is either refused at load or evaluates", () => {
  const pieces = "x yes log.message 1 5m 'a' and or not in ( ) [ ] , ? : > == + - % ! . max .contains word".split(" ");
  const settles = (tokens) => {
    let expression;
    try {
      expression = compileExpression(tokens.join(" "), { signals, params });
    } catch (error) {
      return error instanceof InputError;
    }
    return expression.evaluate(expression.signals.map((name) => now[name])) !== undefined;
  };
  fc.assert(fc.property(fc.array(fc.constantFrom(...pieces), { maxLength: 6 }), settles), { seed: 1, numRuns: 2000 });
});

test("a list cannot be indexed, which could fail in the middle of a run", () => {
  expect(() => compileExpression("[1, 2][x] > 1", { signals, params })).toThrow(InputError);
});

const ALMOST = { ...now, "log.message": `${"a".repeat(80)}!` };

test("a pattern that would backtrack for years gives its answer", () => {
  expect(evaluate("log.message.matches('^(a+)+$')", ALMOST)).toBe(false);
});

test.each(["^(?=(a+)+$)", "^(a+)+\\1$", "^(a{1,50}){1,50}$"])(
  "%s, which only backtracking can do, is stopped",
  (pattern) => {
    const { match_s } = LIMITS;
    Object.assign(LIMITS, { match_s: 0.02 });
    onTestFinished(() => void Object.assign(LIMITS, { match_s }));
    const search = () => evaluate(`log.message.matches('${pattern}')`, ALMOST);
    expect(search).toThrow(InputError);
    expect(search).toThrow(`${JSON.stringify(pattern)} took over 0.02s on a text of 81 characters`);
  },
);
