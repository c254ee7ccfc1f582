import { join } from "node:path";
import { expect, test } from "vitest";
import { loadInputs } from "../../src/config/inputs.js";
import { at, folderWith, load, problems } from "./folder.js";

const fleet = (text, set?) => load({ "fleet.yaml": text }, set).fleet;
const names = (text, set?) => fleet(text, set).agents.map(({ name }) => name);

test("the standard fleet is read into seconds, shares and ranges", () => {
  const standard = load({}).fleet;
  expect(standard).toMatchObject({
    name: "standard",
    inbox: { ack_wait: 1800 },
    tasks: { length: { min: 600, max: 3600 } },
  });
  expect(standard.agents).toHaveLength(7);
});

test("a fleet lies over the standard one, with or without extends, and keeps its own name", () => {
  const standard = load({}).fleet;
  const expected = { ...standard, name: "fleet", description: "", tasks: { ...standard.tasks, load: 0.5 } };
  expect(fleet("tasks: { load: 50% }")).toEqual(expected);
  expect(fleet("extends: Standard\ntasks: { load: 0.5 }\nmodel:\n  # name: other")).toEqual(expected);
});

test("agents stand alone without extends, and merge with it", () => {
  expect(names("agents: { cto: {} }")).toEqual(["cto"]);
  expect(names("agents:\n  cto:\n  ceo:")).toEqual(["cto", "ceo"]);
  expect(names("extends: standard\nagents: [DevOps, cto]")).toEqual(["devops", "cto"]);
  expect(names("agents: [cto, ceo]", ["fleet.agents.cto.count=2"])).toEqual(["cto-1", "cto-2", "ceo"]);
  expect(names("extends: standard", ["fleet.agents=[cso]"])).toEqual(["cso"]);
  const merged = names("extends: standard\nagents: { ceo: null, qa: { role: backend } }");
  expect(merged).toEqual(["cto", "cso", "backend", "frontend", "marketing", "devops", "qa"]);
});

test("agents get names that are safe in subjects, and scenarios may spell them as the fleet does", () => {
  const inputs = load({
    "fleet.yaml": "agents: { Café Ops: DevOps, API_Team: { role: backend, count: 2 } }",
    "scenario.yaml": "faults: [{ fault: stale-git, agent: [Café Ops, API_Team-2] }]",
  });
  expect(inputs.fleet.agents).toEqual([
    { name: "cafe-ops", role: "devops" },
    { name: "api-team-1", role: "backend" },
    { name: "api-team-2", role: "backend" },
  ]);
  expect(inputs.scenario.faults[0].agent).toEqual(["cafe-ops", "api-team-2"]);
});

test("maps merge by key, null removes, lists replace, and tools keep their case", () => {
  const { tools, roles, restricted } = fleet(`
tools: { grep: null, BASH: { weight: 1 }, WebFetch: { kind: other, weight: 1, fails: 0, time: { median: 1s, sigma: 0, max: 1s } } }
roles: { cto: { commands: [make] }, devops: null }
agents: [cto]
restricted: { edit: [CTO] }
`);
  expect(tools).toMatchObject({ Bash: { kind: "shell", weight: 1 }, WebFetch: { kind: "other" } });
  expect(tools).not.toHaveProperty("Grep");
  expect(roles.cto).toMatchObject({ folder: "platform", commands: ["make"] });
  expect(restricted).toMatchObject({ "Bash(docker)": [], Edit: ["cto"] });
});

test("a path in a file starts at that file, and --fleet wins over the scenario's", () => {
  const folder = folderWith({
    "a/scenario.yaml": "fleet: { extends: ../b/small.yaml, inbox: { prefetch: 9 } }",
    "b/small.yaml": "extends: ./base.json\ninbox: { max_deliver: 5 }",
    "b/base.json": '{"agents": ["cto"]}',
  });
  const choices = { scenario: join(folder, "a/scenario.yaml"), watchdog: "none" };
  expect(loadInputs(choices).fleet).toMatchObject({
    name: "scenario-fleet",
    agents: [{ name: "cto" }],
    inbox: { prefetch: 9, max_deliver: 5 },
  });
  expect(loadInputs({ ...choices, fleet: "standard" }).fleet.agents).toHaveLength(7);
});

test("problems keep their file and line through an inline fleet and extends", () => {
  expect(
    problems({
      "scenario.yaml": "speed: fast\nfleet:\n  extends: base.yaml\n  tasks: { load: 70 }",
      "base.yaml": "\ninbox:\n  ack_wait: 30",
    }),
  ).toEqual([
    at("scenario.yaml:1:8", "must be a number"),
    at("scenario.yaml:4:18", "write 70%"),
    at("base.yaml:3:13", "has no unit"),
  ]);
});

test("a circle of extends is refused where it closes", () => {
  expect(problems({ "fleet.yaml": "extends: b.yaml", "b.yaml": "\nextends: ./fleet.yaml" })).toEqual([
    at("b.yaml:2:10", "is circular (fleet.yaml extends b.yaml extends fleet.yaml)"),
  ]);
});

test.each([
  ["extends: standrad", 'did you mean "standard"?'],
  ["extends: ./gone.yaml", "there is no fleet file gone.yaml"],
  ["agents: [bakend]", 'did you mean "backend"?'],
  ["agents: { a: { role: devosp } }", 'did you mean "devops"?'],
  ["agents: { a.b: cto }", "letters and digits"],
  ["agents: { all: cto }", "meaning of its own"],
  [`agents: { ${"a".repeat(54)}: cto }`, "at most 53"],
  ["agents: { cto: { count: 2 }, cto-1: cto }", 'already called "cto-1"'],
  ["agents: [cto, CTO]", "doubled"],
  ["agents: {}", "this one has 0"],
  ["agents: { cto: {}, marketing: null }", "with extends"],
  ["{ extends: standard, agents: { marketting: null } }", 'did you mean "marketing"?'],
  ["{ extends: standard, agents: { ceo: } }", "write null to remove"],
  ["tools: { Bash: null }", "a tool of kind shell"],
  ["tools: { Mine: { kind: read } }", "lacks weight, time, fails"],
  ["restricted: { Edit: [devosp] }", 'did you mean "devops"?'],
  ["context: { compact_at: 250000 }", "must be under window"],
  ["context: { after_compaction: 1..190000 }", "must be under compact_at"],
  ["context: { window: '200,000' }", "nothing for thousands"],
  ["startup: { median: 1m }", "is above max"],
  ["model: { latency: { median: 0s } }", "at least 10ms"],
  ["model: { parallel_calls: 100% }", "never end"],
  ["model: { tokens_per_second: .inf }", "must be a number"],
  ["look_alikes: { rollouts: { every: 0 } }", "at least 1s"],
  ["look_alikes: { planning: null }", "cannot be removed"],
  ["inbox: { backoff: [1m, 5m, 15m] }", "fewer than max_deliver"],
  ["roles: { cto: { commands: [curl x] } }", "may run none of its commands"],
  ["defences: { checkpoints: maybe }", "true or false"],
])("%s is refused", (text, cause) => {
  expect(problems({ "fleet.yaml": text })).toEqual([at("fleet.yaml:1", cause)]);
});
