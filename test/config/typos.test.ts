import { expect, it } from "vitest";
import { at, problems } from "./folder.js";

const expecting = (text) => problems({ "scenario.yaml": `expect:\n  trajectory:\n    - ${text}` });
const defending = (text) => problems({ "fleet.yaml": `defences:\n  ${text}` });

it.each([
  ["never_called: Bsh", 'did you mean "Bash"?'],
  ["called: { tool: [Read, Wirte] }", 'did you mean "Write"?'],
  ["in_order: [Read, mcp__github__serch_code]", 'did you mean "mcp__github__search_code"?'],
  ["never_stop_reason: budgt", 'did you mean "budget"?'],
  ["stop_reason: [end_turn, zzz]", "use one of tool_use"],
])("refuses the expectation %s", (text, advice) => {
  expect(expecting(text)).toEqual([at("scenario.yaml:3", advice)]);
});

it.each([
  "never_called: { tool: [bash, mcp__*, read_config, fetch_*, WebFetch] }",
  'never_stop_reason: [Budget, "budget:task_*", circuit_breaker, gave-up]',
])("takes the expectation %s", (text) => {
  expect(expecting(text)).toEqual([]);
});

it.each([
  ["identical_call_breaker: { repeats: 9, within: 8 }", "repeats (9) is above within (8)"],
  ["admission_gate: 70%", "defences.admission_gate: must be true, false or a map of its settings (above"],
  ["recreate: true", "set rollout.strategy to Recreate"],
])("refuses the defence %s", (text, advice) => {
  expect(defending(text)).toEqual([at("fleet.yaml:2", advice)]);
});

it("says the same of a flag, and takes a breaker that can just trip", () => {
  expect(problems({}, ["fleet.defences.admission_gate=70%"])).toEqual([
    expect.stringContaining("true, false or a map"),
  ]);
  expect(defending("identical_call_breaker: { repeats: 8, within: 8 }")).toEqual([]);
});
