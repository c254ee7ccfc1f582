import { expect, test } from "vitest";
import { findInputProblem } from "../../src/config/check-recorded-inputs.js";
import { encodeFleet } from "../../src/config/encode-inputs.js";
import { specOfAgent } from "../../src/fleet/agent/own-settings.js";
import { at, load, problems } from "./folder.js";

const fleet = (text, set?, more = {}) => load({ "fleet.yaml": text, ...more }, set).fleet;
const specOf = (spec, name) =>
  specOfAgent(
    spec,
    spec.agents.find((agent) => agent.name === name),
  );
const standard = () => load({}).fleet;

const MIXED = `
agents:
  cto: {}
  marketing: {}
  Copy Desk: { role: Marketing, count: 998, MODEL: { Tokens-Per-Second: 300, latency: { tail: null } } }
roles:
  marketing:
    model: { name: small, tokens_per_second: 200 }
    tasks: { length: 3m..8m }
    tools:
      task: null
      bash: { weight: 5 }
      Browse: { kind: search, weight: 9, fails: 1%, time: { median: 2s, sigma: 1, max: 1m } }
    context:
      # window: 1
`;

test("settings merge from the fleet to the role to the agent, in any spelling", () => {
  const [mixed, base] = [fleet(MIXED), standard()];
  expect(specOf(mixed, "cto")).toEqual(mixed);
  const marketing = specOf(mixed, "marketing");
  expect(marketing.model).toEqual({ ...base.model, name: "small", tokens_per_second: 200 });
  expect(marketing.tasks).toEqual({ ...base.tasks, length: { min: 180, max: 480 } });
  expect(marketing.tools.Bash).toEqual({ ...base.tools.Bash, weight: 5 });
  expect(Object.keys(marketing.tools)).toEqual([
    ...Object.keys(base.tools).filter((name) => name !== "Task"),
    "Browse",
  ]);
  expect(specOf(mixed, "copy-desk-998").model).toEqual({
    ...marketing.model,
    tokens_per_second: 300,
    latency: { ...base.model.latency, tail: undefined },
  });
});

test("only what was given is stored, once for all agents of a count", () => {
  expect(fleet(MIXED).agent_settings).toEqual({
    "copy-desk": { count: 998, model: { tokens_per_second: 300, latency: { tail: null } } },
  });
  const blank = fleet("roles: { cto: { model: {}, tools: { Bash: {} } } }\nagents: { cto: { tasks: {} } }");
  expect(blank).toEqual(fleet("agents: [cto]"));
});

test("a record's fleet is written back as a file that gives the same fleet", () => {
  const inputs = load({ "fleet.yaml": MIXED });
  expect(fleet(JSON.stringify(encodeFleet(inputs.fleet)))).toEqual(inputs.fleet);
  expect(findInputProblem(inputs as never)).toBeUndefined();
  inputs.fleet.roles.marketing!.context = { window: 10 };
  expect(findInputProblem(inputs as never)).toContain("must be under window (10)");
});

test("extends and --set change own settings, and null undoes them", () => {
  const over = (text, set?) => specOf(fleet(`extends: base.yaml\n${text}`, set, { "base.yaml": MIXED }), "marketing");
  const base = standard();
  expect(over("model: { name: large, pace_sigma: 1 }").model).toMatchObject({ name: "small", pace_sigma: 1 });
  expect(over("roles: { marketing: { model: { name: null } } }").model).toEqual({
    ...base.model,
    tokens_per_second: 200,
  });
  expect(over("", ["fleet.roles.marketing.model=null"]).model).toEqual(base.model);
  expect(over("", ["fleet.agents.marketing.model.name=tiny"]).model.name).toBe("tiny");
  const { tools } = over("roles: { marketing: { tools: { Browse: null, Task: { weight: 1 } } } }");
  expect([tools.Browse, tools.Task]).toEqual([undefined, { ...base.tools.Task, weight: 1 }]);
  const short = fleet("agents: { qa: frontend }\nroles: { frontend: { context: { window: 900000 } } }", [
    "fleet.agents.qa.context.compact_at=800000",
  ]);
  expect(specOf(short, "qa").context).toMatchObject({ window: 900_000, compact_at: 800_000 });
});

test.each([
  ["context: { window: 100000 }", "roles.cto.context.window: compact_at (150000) must be under window (100000)"],
  ["tools: { Bash: null }", "roles.cto.tools: every agent needs a tool of kind shell"],
  ["model: { latency: { max: 1s } }", "roles.cto.model.latency.max: median"],
  ["model: { nmae: small }", 'unknown key "nmae"; did you mean "name"'],
  ["modle: { name: small }", 'did you mean "model"'],
  ["model: small", "roles.cto.model: must be a map"],
  ["model: { name: null }", "needs a value"],
  ["tools: { Gerp: null }", 'did you mean "Grep"'],
  ["tools: { Browse: { weight: 1 } }", "lacks kind"],
])("a role's %s is refused at its own line, once", (line, cause) => {
  const text = `context: { compact_at: 150000 }\nagents: { cto: { model: { name: x } } }\nroles:\n  cto:\n    ${line}`;
  expect(problems({ "fleet.yaml": text })).toEqual([at("fleet.yaml:5", cause)]);
});

test("an agent's conflict with its role is reported at the agent, and the fleet's own problem only at the fleet", () => {
  const text = "roles: { cto: { context: { compact_at: 90000 } } }\nagents:\n  cto: { context: { window: 80000 } }";
  expect(problems({ "fleet.yaml": text })).toEqual([at("fleet.yaml:3", "agents.cto.context.window: compact_at")]);
  expect(problems({ "fleet.yaml": "context: { window: 100000 }\nroles: { cto: { tasks: { load: lots } } }" })).toEqual([
    at("fleet.yaml:1", "must be under window"),
    at("fleet.yaml:2", "roles.cto.tasks.load"),
  ]);
});
