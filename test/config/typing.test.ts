// Files and flags as people type and paste them.
import { homedir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { checkFile } from "../../src/commands/validate/check-file.js";
import { loadInputs } from "../../src/config/inputs.js";
import { findFiles } from "../../src/telemetry/sources/files.js";
import { at, folderWith, load, problems } from "./folder.js";

test.each([
  ["scenario", "{“duration”: „90m“}", "duration: 90m"],
  ["scenario", "\u200bduration: 90m\u200b", "duration: 90m"],
  ["scenario", "faults: [mcp\u2011drop, stale–git]", "faults: [mcp-drop, stale-git]"],
  ["scenario", "expect: { trajectory: [never_called: “Bash”] }", "expect: { trajectory: [never_called: Bash] }"],
  ["scenario", "description: “a” and “b”", 'description: "“a” and “b”"'],
  ["scenario", "hints: Look, then act", 'hints: ["Look, then act"]'],
  [
    "watchdog",
    "tripwires: { a: { call: { command: ‘git push’ } } }",
    "tripwires: { a: { call: { command: git push } } }",
  ],
  [
    "watchdog",
    "tripwires: { a: { call: { args: { m: 'a, b' } } } }",
    "tripwires: { a: { call: { args: { m: ['a, b'] } } } }",
  ],
])("the %s %j reads as %j", (kind, typed, clean) => {
  expect(load({ [`${kind}.yaml`]: typed })[kind]).toEqual(load({ [`${kind}.yaml`]: clean })[kind]);
});

test.each([
  ["scenario", "faults: [{ fault: mcp-drop, at: 1,5m }]", "1:33", '"1,5m" has a comma'],
  ["scenario", "faults: mcp-drop, stale-git", "1:9", "put several in brackets"],
  ["scenario", "hints: [“Look, then act”]", "1:9", "type straight quotes"],
  ["scenario", "faults:\n– fault: mcp-drop\n  at: 5m", "2", '"– fault: mcp-drop" is not valid YAML'],
  ["scenario", "faults:\n- fault: mcp-drop\n  mode: hang", "3:3", "options go under with"],
  ["scenario", "faults:\n- fault: mcp-drop\nat: 5m", "3:1", "indent it"],
  ["scenario", "<<<<<<< HEAD\nspeed: 1\n=======\nspeed: 2\n>>>>>>> mine", "1:1", '"<<<<<<< HEAD" is not valid YAML'],
  ["scenario", '{\n  // Slowly.\n  "speed": 2\n}', "2:3", "// Slowly."],
  ["fleet", "context:\n  start: 20.000", "2:10", "could be 20000 or 20"],
  ["fleet", "context: { window: 1,000,000 }", "1:20", "nothing for thousands"],
  ["watchdog", "tripwires:\n  a:\n    call:\n      command: git push, rm", "4:16", "put several in brackets"],
  ["watchdog", "extends: default\nparams: { quiet_limit: 5 mni }", "2:24", "needs a number or a duration"],
  ["watchdog", "extends: default\nparams: { quietLimit: 5, denials: 5 }", "2:23", "or 5m for minutes"],
  ["watchdog", "params: { strict: yes }\nrules: { unknown: strict }", "1:19", "needs true or false"],
])("a mistake in a %s is refused where it stands (%#)", (kind, text, place, cause) => {
  expect(problems({ [`${kind}.yaml`]: text })).toEqual([at(`${kind}.yaml:${place}`, cause)]);
});

test("a comma in quotes is part of one value", () => {
  const { watchdog } = load({ "watchdog.yaml": 'tripwires: { a: { call: { command: "cut -d, -f2" } } }' });
  expect(watchdog.tripwires).toMatchObject({ a: { call: { command: ["cut -d, -f2"] } } });
});

test("every kind of mistake in three files and a flag comes at once", () => {
  const files = {
    "scenario.yaml": "duration: 10m\nhorizon: 45\nspeed: 1\nspeed: 2\nfaults:\n- { fault: mcp-dorp, at: 15m }",
    "fleet.yaml": "extends: fleet.yaml\ninbox: { ack_wait: 1,5m }\ntsaks: {}",
    // The rules would be whole over the watchdog that was meant.
    "watchdog.yaml": "extends: defualt\nrules:\n  stale-git: null\n  mcp-hang: { for: 5 }",
  };
  expect(problems(files, ["duration=90m"])).toEqual([
    expect.stringContaining("write scenario.duration"),
    at("scenario.yaml:2", "no unit"),
    at("scenario.yaml:4", "doubled"),
    at("scenario.yaml:6", 'did you mean "mcp-drop"?'),
    at("scenario.yaml:6", "the run ends at 10m"),
    at("fleet.yaml:1", "circular"),
    at("fleet.yaml:2", "has a comma"),
    at("fleet.yaml:3", 'did you mean "tasks"?'),
    at("watchdog.yaml:1", 'did you mean "default"?'),
    at("watchdog.yaml:4", "no unit"),
  ]);
});

test("a circle of extends hides no mistake in a watchdog, and what it may inherit is none", () => {
  const watchdog = `extends: watchdog.yaml
params: { limit: "1,5m", unused_here: 1 }
rules:
  a: { when: heartbeat.ag_s > inherited, diagnosis: inherited }
  b: heartbeat.age_s = 1
runbook: { mcp-drop: [{ action: nudge, server: x }] }`;
  expect(problems({ "watchdog.yaml": watchdog })).toEqual([
    at("watchdog.yaml:1", "circular"),
    at("watchdog.yaml:2", "has a comma"),
    at("watchdog.yaml:4", 'did you mean "heartbeat.age_s"?'),
    at("watchdog.yaml:5", "write =="),
    at("watchdog.yaml:6", 'no argument "server"'),
  ]);
});

test("a syntax error is its file's one problem, says so, and hides none in another file", () => {
  const files = {
    "scenario.yaml": "faults: [{ fault: mcp-drop, agent: from-the-fleet, at: 5 }]",
    "fleet.yaml": "description: a: b\nagents: [from-the-fleet\ntsaks: {}",
  };
  expect(problems(files)).toEqual([
    at("fleet.yaml:1", "the rest of the file is checked once this is fixed"),
    at("scenario.yaml:1", "has no unit"),
  ]);
});

test("a file of another kind is one problem in extends too", () => {
  expect(problems({ "watchdog.yaml": "extends: a.yaml", "a.yaml": "duration: 5m\nfaults: []" })).toEqual([
    at("watchdog.yaml:1", "a.yaml is a scenario; name a watchdog here"),
  ]);
});

test("a # in a flag's value starts no comment", () => {
  expect(load({}, ["scenario.description=Case #12"]).scenario.description).toBe("Case #12");
});

test("~ is the home folder wherever a shell has left it", () => {
  const home = folderWith({ "a.YML": "fleet: ~/b.json", "b.json": '{"agents": ["cto"]}', "c.jsonl": "" });
  vi.stubEnv("HOME", home);
  onTestFinished(() => void vi.unstubAllEnvs());
  expect(homedir()).toBe(home);
  expect(loadInputs({ scenario: "~/a.YML" }).fleet.agents).toHaveLength(1);
  expect(checkFile("~/b.json").valid).toBe(true);
  expect(findFiles(["~"]).map(({ path }) => path)).toEqual([join(home, "c.jsonl")]);
});

test("a name with the wrong ending, or of another kind, gets the one that was meant", () => {
  const folder = folderWith({ "a.yml": "speed: 2" });
  expect(() => loadInputs({ scenario: join(folder, "a.yaml") })).toThrow(/did you mean ".*a\.yml"/);
  expect(() => loadInputs({ scenario: "mcp-drop.yaml" })).toThrow('did you mean "mcp-drop"?');
  expect(() => loadInputs({ scenario: "triage" })).toThrow("that is a watchdog");
});

test.each([
  [
    "scenario",
    "extends: default\nparams: { denials: 3 }",
    "watchdog, not of a scenario; give the file with --watchdog",
  ],
  ["watchdog", "agents: [cto]", "fleet, not of a watchdog; give the file with --fleet"],
  ["fleet", "faults: [mcp-drop]", "scenario, not of a fleet; give the file as the argument of run or of a study"],
])("a file of another kind, given as the %s, is one problem", (kind, text, advice) => {
  const file = join(folderWith({ "a.yaml": text }), "a.yaml");
  expect(() => loadInputs({ scenario: "healthy", [kind]: file })).toThrow(
    expect.objectContaining({ message: `${file}:1:1: these are the keys of a ${advice}` }),
  );
});
