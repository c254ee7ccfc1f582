import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { choice, countRange, duration, durationRange, share } from "../../src/text/value-codecs.js";
import { canonical, nearest } from "../../src/text/names.js";
import { formatDuration, quote } from "../../src/text/format.js";

const refusal = (schema, input) => schema.safeParse(input).error?.issues[0].message;

describe("a duration", () => {
  test.each([
    ["90s", 90],
    ["1m30s", 90],
    ["1m 30s", 90],
    ["1.5m", 90],
    [" 5 min ", 300],
    ["5\u00a0minutes", 300],
    ["2 Hours", 7200],
    ["1.1h", 3960],
    ["500ms", 0.5],
    [".5s", 0.5],
    ["30d", 2_592_000],
    ["0", 0],
    [0, 0],
  ])("%j is %d seconds", (text, seconds) => expect(duration.parse(text)).toBe(seconds));

  test.each([
    [90, "has no unit; write 90s"],
    ["1.5", "has no unit"],
    ["1h30", "no unit after 30"],
    ["1,5m", "has a comma"],
    ["-5m", "is negative"],
    ["5 months", 'unknown unit "months"'],
    ["30s1m", "out of order"],
    ["1.2.3s", "no unit"],
    ["1:30", "is not a duration"],
    ["", "is not a duration"],
    [`${"9".repeat(400)}s`, "is not a duration"],
    [["5m"], "must be a duration"],
  ])("%j is refused with its cause", (text, cause) => expect(refusal(duration, text)).toContain(cause));

  test("is written in its largest units", () => {
    const written = [0, 0.25, 45, 450, 3900, 3725.5, 604_800].map(formatDuration);
    expect(written).toEqual(["0s", "250ms", "45s", "7m 30s", "1h 5m", "1h 2m 5.5s", "7d"]);
  });

  test("reads back as it was written", () => {
    const readsBack = (ms) => duration.parse(formatDuration(ms / 1000)) === ms / 1000;
    fc.assert(fc.property(fc.nat(4e10), readsBack), { seed: 1, numRuns: 2000 });
  });
});

test("a value is encoded as text that parses to the same value", () => {
  expect([0, 90, 0.0005].map((seconds) => duration.encode(seconds))).toEqual(["0s", "1m 30s", "0.000500s"]);
  expect(durationRange.encode({ min: 120, max: 2400 })).toBe("2m..40m");
  expect(countRange.encode({ min: 7, max: 7 })).toBe("7");
  const roundTrips = (microseconds) => duration.parse(duration.encode(microseconds / 1e6)) === microseconds / 1e6;
  fc.assert(
    fc.property(
      fc.maxSafeNat().map((n) => n % 3e13),
      roundTrips,
    ),
    { seed: 1, numRuns: 2000 },
  );
});

describe("a range", () => {
  test("has two ends, or one value for both", () => {
    expect(durationRange.parse("2m .. 40 min")).toEqual({ min: 120, max: 2400 });
    expect(durationRange.parse("5m")).toEqual({ min: 300, max: 300 });
    expect(countRange.parse("4..12")).toEqual({ min: 4, max: 12 });
    expect(countRange.parse(7)).toEqual({ min: 7, max: 7 });
  });

  test.each([
    ["40m..2m", "runs backwards"],
    ["2..40m", "has no unit"],
    ["2m-40m", "two dots"],
    ["2m to 40m", "two dots"],
    ["2m...5m", "two dots"],
    ["2m..", "two dots"],
  ])("%j is refused with its cause", (text, cause) => expect(refusal(durationRange, text)).toContain(cause));

  test("of counts takes whole numbers only", () => expect(refusal(countRange, "1.5..3")).toContain("whole number"));
});

test("a share is the same as a percentage and as a fraction", () => {
  expect(["70%", "70 %", 0.7, "0.7"].map((text) => share.parse(text))).toEqual([0.7, 0.7, 0.7, 0.7]);
  expect(share.parse("0.35%")).toBe(0.0035);
  expect(refusal(share, 70)).toContain("write 70%");
  expect(refusal(share, "120%")).toContain("more than the whole");
  expect(refusal(share, "0,7")).toContain("not a share");
});

describe("a name", () => {
  const names = ["mcp-drop", "stale-git", "RollingUpdate"];

  test("is known whatever its case and separators", () => {
    expect(["MCP-Drop", "mcp_drop", "mcp drop"].map((name) => canonical(name, names))).toEqual(
      Array(3).fill("mcp-drop"),
    );
    expect(choice(names).parse("rolling-update")).toBe("RollingUpdate");
    expect(canonical("mcp", names)).toBeUndefined();
  });

  test("means the option that it spells exactly, where two are alike", () => {
    expect(canonical("a-11", ["a-1-1", "a-11"])).toBe("a-11");
  });

  test("that is unknown gets the nearest match, or else the options", () => {
    expect(refusal(choice(names), "mcp-dorp")).toContain('did you mean "mcp-drop"?');
    expect(refusal(choice(names), "earthquake")).toContain("use one of mcp-drop, stale-git, RollingUpdate");
    expect(nearest("earthquake", names)).toBeUndefined();
  });
});

test("quoted text is short and holds nothing that a terminal obeys", () => {
  expect(quote("a\u001b[2J\u009b\n".repeat(50))).toMatch(/^\P{Cc}{1,130}$/u);
});
