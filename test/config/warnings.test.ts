import { describe, expect, it } from "vitest";
import { checkFile } from "../../src/commands/validate/check-file.js";
import { builtIns } from "../../src/config/built-ins.js";
import { reportWarningsTo } from "../../src/config/files/warnings.js";
import { cli } from "../support/cli.js";
import { at, folderWith, load } from "./folder.js";

/** What loading these files warns of, without the folder's path. */
function warnings(files: Record<string, string>, set: string[] = []) {
  const [found, folder] = [[] as string[], folderWith(files)];
  reportWarningsTo((warning) => found.push(warning.replace(`${folder}/`, "")));
  load(files, set, folder);
  return found;
}

describe("a value that a signal never has", () => {
  const rule = (when: string) => warnings({ "watchdog.yaml": `rules:\n  pod-crash:\n    when: '${when}'` });

  it.each([
    ['heartbeat.status == "Active"', 'heartbeat.status is never "Active"; did you mean "active"?'],
    ['calls.open > 1 or not "dead" != heartbeat.status', "use one of active, idle"],
    ['failure.kind in ["timeout", "rate-limit"]', 'did you mean "rate_limit"?'],
    ['rollout.strategy.lowerAscii() == "Recreate"', 'did you mean "recreate"?'],
    ['task.priority.startsWith("H")', "its values are high, normal, low"],
    ['failing.kind.matches("^time.*s$")', "no value of failing.kind fits"],
    ['closed.outcome == "gave-up"', 'is spelled "gave_up"'],
    ['failure.tool == "bash"', 'is spelled "Bash"'],
    ['mcp.suspect == "GitHub"', 'is spelled "github"'],
    ["calls.errors_in_10 > 10", "is never > 10; it is from 0 to 10"],
    ["-1 >= heartbeat.age_s", "is never <= -1; it is 0 or more"],
  ])("gives a warning with its line: %s", (when, cause) => {
    expect(rule(when)).toEqual([at("watchdog.yaml:3", cause)]);
  });

  it.each([
    'heartbeat.status == "active" and calls.errors_in_10 >= 10',
    'rollout.strategy.lowerAscii() == "recreate"',
    'failure.tool == "mcp__jira__search" or turn.stop_reason == "refusal"',
    "calls.errors_in_10 * 2 > 15",
  ])("gives none for %s", (when) => expect(rule(when)).toEqual([]));

  it("is reported at the param that holds it", () => {
    const watchdog = "params:\n  state: idle\nrules:\n  pod-crash: { when: heartbeat.status == state }";
    expect(warnings({ "watchdog.yaml": watchdog }, ["watchdog.params.state=IDLE"])).toEqual([
      at("--set watchdog.params.state=IDLE", 'did you mean "idle"?'),
    ]);
  });
});

describe("a scenario's expect", () => {
  it.each([
    ["faults: [mcp-drop]\nexpect:\n  detect_within:\n", 3, "expect.detect_within: has no value"],
    ["expect:\r\n  False-Alarms:   # 3\r\n", 2, "has no value"],
    ["faults:\n  - fault: mcp-drop\n    expect:\n      recover_within:\n", 4, "has no value"],
    ["faults: []\nexpect:\n  detect_within: 5m", 3, "checks nothing, since the scenario has no fault"],
    ["expect:\n  recover_within: 5m", 2, "checks nothing, since the scenario has no fault"],
    ["faults: [telemetry-gap]\nexpect:\n  detect_within: 5m", 3, "no fault here has an incident of its own"],
    ["faults:\n  - mcp-drop\n  - { fault: telemetry-gap, expect: { detect_within: 5m } }", 3, "no incident of its own"],
  ])("gives a warning where it checks nothing: %j", (scenario, line, cause) => {
    expect(warnings({ "scenario.yaml": scenario })).toEqual([at(`scenario.yaml:${line}`, cause)]);
  });

  it("gives none for an explicit null", () => {
    expect(warnings({ "scenario.yaml": "faults: [mcp-drop]\nexpect: { detect_within: null }" })).toEqual([]);
  });
});

it("says that a defence with no value is off, in validate too", () => {
  const files = { "fleet.yaml": "defences:\n  mcp_supervisor:\n" };
  const warning = at("fleet.yaml:2", "defences.mcp_supervisor: has no value, so it is off; write true");
  expect(warnings(files)).toEqual([warning]);
  expect(checkFile(`${folderWith(files)}/fleet.yaml`)).toMatchObject({
    valid: true,
    warnings: [expect.stringContaining("so it is off")],
  });
});

it("has nothing to say of any built-in", () => {
  const names = (["scenario", "exercise", "fleet", "watchdog"] as const).flatMap(builtIns).map(({ name }) => name);
  expect(names.flatMap((name) => checkFile(name).warnings ?? [])).toEqual([]);
});

it("names each flag that a later one replaces, and still runs", async () => {
  const words =
    "run healthy --engine embedded --watchdog triage --watchdog none --seed 1 --seed 1 " +
    "--set scenario.duration=2m --set fleet.agents=[cto] --set scenario.duration=1m --json";
  const { code, stdout, stderr } = await cli(words.split(" "));
  expect([code, JSON.parse(stdout).watchdog]).toEqual([0, "none"]);
  expect(stderr.split("\n").filter((line) => line.startsWith("Warning"))).toEqual([
    "Warning: --watchdog triage has no effect, since --watchdog none comes after it; keep one",
    "Warning: --set scenario.duration=2m has no effect, since --set scenario.duration=1m comes after it; keep one",
  ]);
});

describe("a fault's option", () => {
  const pinning = (options: string) =>
    warnings({ "scenario.yaml": `faults:\n  - fault: provider-outage\n    with: { ${options} }` });

  it("gives a warning in a mode that ignores it", () => {
    expect(pinning("mode: login-expired, share: 30%, wording: vague")).toEqual([
      at("scenario.yaml:3", "with.share: has no effect in mode login-expired"),
    ]);
  });

  it("gives none in a mode that uses it", () => expect(pinning("share: 30%, wording: vague")).toEqual([]));
});
