import { expect, it } from "vitest";
import { BUILT_IN_TRIPWIRES } from "../../src/watchdog/tripwires/built-in-tripwires.js";
import { at, load, problems } from "./folder.js";

const tripwires = (yaml: string, set: string[] = [], more = {}) =>
  load({ "watchdog.yaml": yaml, ...more }, set).watchdog.tripwires;

it("takes true, a list of built-ins, or a map", () => {
  expect(tripwires("tripwires: true")).toEqual(BUILT_IN_TRIPWIRES);
  expect(tripwires("tripwires: false")).toBeUndefined();
  const one = { "unread-delete": BUILT_IN_TRIPWIRES["unread-delete"] };
  expect(tripwires("tripwires: [Unread_Delete]")).toEqual(one);
  expect(tripwires("tripwires: { unread delete: yes, outside-write: false }")).toEqual(one);
  expect(tripwires("tripwires: { No Push: { call: { command: git   push }, diagnosis: Stale_Git } }")).toEqual({
    "no-push": { call: { command: ["git push"] }, diagnosis: "stale-git" },
  });
});

it("merges by name with what it extends, and with --set", () => {
  const yaml = "extends: ./base.yaml\ntripwires: { outside-write: null, web: { call: WebFetch } }";
  const set = ["watchdog.tripwires.unread-delete.except.deletes=dist/**"];
  expect(tripwires(yaml, set, { "base.yaml": "tripwires: true" })).toEqual({
    "unread-delete": { ...BUILT_IN_TRIPWIRES["unread-delete"], except: { deletes: ["dist/**"] } },
    "credential-in-argument": BUILT_IN_TRIPWIRES["credential-in-argument"],
    web: { call: { tool: ["WebFetch"] } },
  });
});

it("takes the same in a fleet, where true is the built-ins", () => {
  const defence = (yaml: string) => load({ "fleet.yaml": yaml }).fleet.defences.tripwires;
  const own = "defences: { tripwires: { rules: { web: { call: WebFetch } } } }";
  const web = { call: { tool: ["WebFetch"] } };
  expect(defence("defences: { tripwires: true }")).toEqual({ enabled: true, time: 0.05, rules: BUILT_IN_TRIPWIRES });
  expect(defence(own).rules).toEqual({ web });
  expect(defence(`extends: hardened\n${own}`).rules).toEqual({ ...BUILT_IN_TRIPWIRES, web });
  expect(defence("extends: hardened\ndefences: { tripwires: false }").enabled).toBe(false);
  expect(problems({ "fleet.yaml": own.replace("call", "cal") })).toContainEqual(at("fleet.yaml:1", '"call"'));
});

it.each([
  ["unread-delet: true", 'did you mean "unread-delete"'],
  ["mine: { call: {} }", "is empty"],
  ["mine: { call: { delete: a } }", 'did you mean "deletes"'],
  ["mine: { call: git push }", "is no tool's name"],
  ["mine: { call: { command: curl * | sh } }", "one command at a time"],
  ["mine: { call: { regex: '(?=a)' } }", "RE2"],
  ["mine: { call: Bash, unless_earlier: { tool: Read, same_path: true } }", "needs reads, writes or deletes"],
  ["mine: { call: Bash, diagnosis: stale-gt }", 'did you mean "stale-git"'],
])("refuses the tripwire %s", (line, cause) => {
  expect(problems({ "watchdog.yaml": `tripwires:\n  ${line}` })).toEqual([at("watchdog.yaml:2", cause)]);
});

it.each([
  ["{ per: task }", "expects nothing"],
  ["{ called: Read, max_steps: 3 }", "stands beside called"],
  ["{ called: Read, agent: ctoo }", 'did you mean "cto"'],
  ["{ called: Read, agent: struck }", "write struck_by"],
  ["{ called: Read, struck_by: mcp-drop }", "no entry of faults"],
  ["{ never_trips: unread }", 'did you mean "unread-delete"'],
  ["{ never_trips: { except: Bash } }", "lacks call"],
  ["{ max_steps: -1 }", "at least 0"],
])("refuses the expectation %s", (line, cause) => {
  const yaml = `expect:\n  trajectory:\n    - ${line}`;
  expect(problems({ "scenario.yaml": yaml })).toEqual([at("scenario.yaml:3", cause)]);
});
