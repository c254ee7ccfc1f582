import fc from "fast-check";
import { expect, it } from "vitest";
import { jsRegex, pathWildcard, wildcard } from "../../src/text/patterns.js";

const textOf = (units: string[]) => fc.string({ unit: fc.constantFrom(...units), maxLength: 7 });

it("matches wildcards as a regular expression would", () => {
  fc.assert(
    fc.property(textOf([..."ab*"]), textOf([..."ab"]), (pattern, word) => {
      expect(wildcard(pattern)(word)).toBe(new RegExp(`^${pattern.replaceAll("*", ".*")}$`).test(word));
    }),
    { seed: 1, numRuns: 500 },
  );
});

it("matches paths name by name, with no special character but the star", () => {
  expect(["a/b", "a/x/y/b", "a/b/c", "x/a/b"].map(pathWildcard("a/**/b"))).toEqual([true, true, false, false]);
  expect(["[id]/😀.ts", "[id]/a/b.ts", "i/a.ts", "[id]/a_ts"].filter(pathWildcard("[id]/*.ts"))).toEqual([
    "[id]/😀.ts",
  ]);
});

it("gives a JavaScript expression its JavaScript meaning", () => {
  const syntax = String.raw`a b . ^ $ | * + ? { 😀 (a|b) (?<name>a) (?:a*) {2} {01} {0,2} {,2} [^] [] [^a] [\b] [😀]
    [[:alpha:]] \b \B \s \S \w \0 \cA \x61 \x6 \u0061 \ud83d \p{L} \A \z \a \.`;
  const texts = fc.array(textOf([..."aabAz1 .{\n\r\v\0\x01\b\u00a0\u2028😀", "\ud83d"]), { minLength: 10 });
  fc.assert(
    fc.property(textOf(syntax.split(/\s+/)), texts, (source, texts) => {
      let native: RegExp;
      try {
        native = new RegExp(source);
      } catch {
        return fc.pre(false);
      }
      expect(texts.map(jsRegex(source)!)).toEqual(texts.map((text) => native.test(text)));
    }),
    { seed: 1, numRuns: 1000 },
  );
});

it.each(["(?=a)", "(?<!a)b", "(a)\\1", "(?<x>a)\\k<x>", "a{17}", "((a{16}){16}){16}"])(
  "has no linear search for %s",
  (source) => expect(jsRegex(source)).toBeUndefined(),
);
