import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { checkAnswer, allowedNames } from "../../../src/watchdog/detectors/check-alarms.js";

const allowed = allowedNames(["cto", "backend-1"], { "mcp-drop": [] });
const alarm = (fields) => [{ agent: "cto", diagnosis: "mcp-drop", ...fields }];

describe("a detector's answer", () => {
  it("may spell names in any way", () => {
    expect(checkAnswer(alarm({ agent: " Backend_1", diagnosis: "UNKNOWN" }), allowed)).toEqual([
      { agent: "backend-1", diagnosis: "unknown" },
    ]);
  });

  it.each([{ server: "github" }, { strategy: "rebase" }, { strategy: "Recreate" }, { ack_wait: "1h", to: "cto" }])(
    "keeps the arguments %j",
    (args) => expect(checkAnswer(alarm({ reason: "why", args }), allowed)).toEqual(alarm({ reason: "why", args })),
  );

  it.each([{ reason: null, args: null }, { args: { server: null } }])("may have null for no value: %j", (fields) => {
    expect(checkAnswer(alarm(fields), allowed)).toStrictEqual(alarm({}));
  });

  it("is copied, so that the detector cannot change it later", () => {
    const given = alarm({ args: { server: "github", tool: undefined } });
    const checked = checkAnswer(given, allowed);
    given[0].args.server = "other";
    expect(checked).toStrictEqual(alarm({ args: { server: "github" } }));
  });

  it.each([
    [undefined, "answer [] when there are none"],
    [{ alarms: [] }, "is not a list of alarms"],
    [[null], "expected object"],
    [[{ agent: "cto" }], "diagnosis"],
    [alarm({ agent: "ctp" }), 'did you mean "cto"?'],
    [alarm({ diagnosis: "constructor" }), 'the runbook has no diagnosis "constructor"'],
    [alarm({ reason: "x".repeat(2001) }), "2000"],
    [alarm({ args: { sever: "github" } }), 'did you mean "server"?'],
    [alarm({ args: { server: 7 } }), "no remedy takes this server"],
    [alarm({ args: { ack_wait: "soon" } }), "is not a duration"],
    [Array(10_001).fill(alarm({})[0]), "over the limit of 10000"],
  ])("is nonsense in case %#", (answer, problem) => {
    expect(checkAnswer(answer, allowed)).toEqual(expect.stringContaining(problem));
  });

  it("is refused in a short message or else fit for the record, whatever it holds", () => {
    const junk = fc.anything({ withBigInt: true, withMap: true });
    const args = fc.dictionary(fc.constantFrom("server", "ack_wait", "preserve_task", "__proto__"), junk);
    const answers = fc.oneof(junk, fc.record({ reason: junk, args }, { requiredKeys: [] }).map(alarm));
    const property = fc.property(answers, (answer) => {
      const checked = checkAnswer(answer, allowed);
      if (typeof checked === "string") expect(checked.length).toBeLessThan(600);
      else expect(JSON.parse(JSON.stringify(checked))).toEqual(checked);
    });
    fc.assert(property, { seed: 1, numRuns: 1000 });
  });
});
