import { describe, expect, test } from "vitest";
import { at, load, problems } from "./folder.js";

const scenario = (text, set?) => load({ "scenario.yaml": text }, set).scenario;
const refused = (text, set?) => problems({ "scenario.yaml": text }, set);

test("a scenario's defaults are filled in", () => {
  expect(scenario("faults: [{ fault: mcp-drop }, { fault: ack-wait-cascade }]")).toMatchObject({
    name: "scenario",
    description: "",
    duration: 3600,
    horizon: 2700,
    speed: 120,
    expect: {},
    faults: [
      { fault: "mcp-drop", agent: "random", at: { min: 0, max: 0 }, with: { mode: "reset" }, expect: {} },
      { fault: "ack-wait-cascade", agent: "all", with: { ack_wait: 30 } },
    ],
  });
});

test("a fault may follow an earlier one, by id or by name", () => {
  const { faults, expect: expected } = scenario(`
faults:
  - { id: stale, fault: stale-git, agent: [DevOps, cto], at: 2m..40m }
  - fault: MCP_Drop
    after: { fault: Stale, plus: 2m }
    agent: same
    lasts: 10 min
    with: { Server: agent-hub, mode: Hang }
    expect: { detect-within: 1m30s }
  - { fault: context-bloat, after: mcp-drop }
expect: { recover_within: 15m, false_alarms: 0 }
`);
  expect(faults).toMatchObject([
    { id: "stale", agent: ["devops", "cto"], at: { min: 120, max: 2400 } },
    {
      fault: "mcp-drop",
      agent: "same",
      after: { entry: 0, plus: { min: 120, max: 120 } },
      lasts: 600,
      with: { server: "agent-hub", mode: "hang" },
      expect: { detect_within: 90 },
    },
    { after: { entry: 1, plus: { min: 0, max: 0 } } },
  ]);
  expect(faults[1]).not.toHaveProperty("at");
  expect(expected).toEqual({ recover_within: 900, false_alarms: 0 });
});

test("every problem comes at once, each with its line and column", () => {
  expect(
    refused(`duration: 30m
horizon: 45
speed: 1
speed: 2
fualts: []
faults:
  - fault: mcp-dorp
    lasts: 1,5m
  - fault: mcp-drop
    agent: devosp
    at: 40m
    with: { mode: hnag }
`),
  ).toEqual([
    at("scenario.yaml:2:10", "has no unit"),
    at("scenario.yaml:4:1", 'the key "speed" is doubled: it is already given on line 3'),
    at("scenario.yaml:5:1", 'did you mean "faults"?'),
    at("scenario.yaml:7:12", 'did you mean "mcp-drop"?'),
    at("scenario.yaml:8:12", "has a comma"),
    at("scenario.yaml:10:12", 'did you mean "devops"?'),
    at("scenario.yaml:11:9", "comes at 40m, and the run ends at 30m"),
    at("scenario.yaml:12:19", 'did you mean "hang"?'),
  ]);
});

test.each([
  ["[{ fault: stale-git, agent: same }]", "add after"],
  ["[{ fault: stale-git, agent: [cto, CTO] }]", "listed twice"],
  ["[{ fault: stale-git, agent: [cto, all] }]", "stands alone"],
  ["[{ fault: stale-git, agent: 'cto, ceo' }]", "in brackets"],
  ["[{ fault: stale-git, agent: [] }]", "cannot be empty"],
  ["[{ fault: stale-git, at: 2m..61m }]", "may come as late as 1h 1m"],
  ["[{ fault: stale-git, at: 1h }]", "the run ends at 1h"],
  ["[{ fault: stale-git, at: 50m }, { fault: mcp-drop, after: { fault: stale-git, plus: 20m } }]", "comes at 1h 10m"],
  ["[stale-git, { fault: mcp-drop, at: 1m, after: stale-git }]", "not both"],
  ["[stale-git, stale-git, { fault: mcp-drop, after: stale-git }]", "give one an id"],
  ["[{ fault: mcp-drop, after: stale-git }, stale-git]", "not an earlier entry"],
  ["[{ id: first, fault: stale-git }, { fault: mcp-drop, after: frist }]", 'did you mean "first"?'],
  ["[{ id: a, fault: stale-git }, { id: A, fault: mcp-drop }]", "rename one"],
  ["[{ fault: mcp-drop, with: { sever: github } }]", 'did you mean "server"?'],
  ["[{ fault: mcp-drop, with: { server: gitlab } }]", "gitlab"],
  ["[{ fault: mcp-drop, with: hang }]", "must be a map"],
  ["[{ fault: mcp-drop, expect: { false_alarms: 1 } }]", 'unknown key "false_alarms"'],
  ["[{ at: 5m }]", "lacks fault"],
  ["{ fault: mcp-drop }", "must be a list"],
])("faults: %s is refused", (faults, cause) => {
  expect(refused(`faults: ${faults}`)).toEqual([at("scenario.yaml:1", cause)]);
});

describe("--set", () => {
  const text = "faults: [{ fault: mcp-drop, at: 5m }, stale-git]";

  test("changes any value of the scenario, the fleet and the watchdog, and the last one wins", () => {
    const set = [
      "scenario.duration=10m",
      "Scenario.Duration = 2h",
      "scenario.faults.0.with.mode=hang",
      "scenario.faults[1].at=1m..2m",
      "scenario.faults.2={ fault: context-bloat }",
      "scenario.expect.false-alarms=3",
      "fleet.tools.bash.fails=50%",
      "scenario.fleet.defences.checkpoints=false",
      "watchdog.runbook.mcp-drop=[restart]",
      "watchdog.runbook.mcp-drop.0.after=5s",
    ];
    expect(load({ "scenario.yaml": text }, set)).toMatchObject({
      scenario: {
        duration: 7200,
        faults: [{ with: { mode: "hang" } }, { fault: "stale-git", at: { min: 60 } }, { fault: "context-bloat" }],
        expect: { false_alarms: 3 },
      },
      fleet: { tools: { Bash: { fails: 0.5, kind: "shell" } }, defences: { checkpoints: { enabled: false } } },
      watchdog: { runbook: { "mcp-drop": [{ after: 5, action: "restart" }] } },
    });
  });

  test("removes with null", () => {
    expect(scenario(text, ["scenario.faults.0=null"]).faults).toMatchObject([{ fault: "stale-git" }]);
  });

  test.each([
    ["scenario.duraton=5m", 'did you mean "duration"?'],
    ["scenaro.duration=5m", 'did you mean "scenario"?'],
    ["duration=5m", "cannot start with"],
    ["scenario.duration", "has no value"],
    ["scenario.duration=90", "has no unit"],
    ["scenario.duration=2m", "the run ends at 2m"],
    ["scenario.duration.max=2h", "no keys to set"],
    ["scenario.faults.5.at=1m", "from 0 to 1"],
    ["scenario.faults.at=1m", "from 0 to 1"],
    ["scenario.faults=[a", "not valid YAML"],
    ["fleet.tasks.lod=50%", 'did you mean "load"?'],
    ["fleet.tools.Bsh.weight=1", 'did you mean "Bash"?'],
    ["fleet.context.window=1000", "must be under window"],
    ["fleet.extends=standard", "only in a file"],
    ["watchdog.params.x=5", "nothing uses"],
    ["watchdog.runbook.mcp-drp=[restart]", 'did you mean "mcp-drop"?'],
  ])("%s is refused by the flag's name", (flag, cause) => {
    expect(refused(text, [flag])).toEqual([at(`--set ${flag}`, cause)]);
  });
});
