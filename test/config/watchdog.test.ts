import { createHash } from "node:crypto";
import { join, resolve } from "node:path";
import { describe, expect, test } from "vitest";
import { loadInputs } from "../../src/config/inputs.js";
import { at, folderWith, load, problems } from "./folder.js";

const watchdog = (text, set?) => load({ "watchdog.yaml": text }, set).watchdog;
const named = (name, set?) => loadInputs({ scenario: "healthy", watchdog: name, set });
const sha256 = (text) => createHash("sha256").update(text).digest("hex");

const LOOP = `
params: { Loop-Ratio: 2000, patience: 5 min }
rules:
  Reasoning_Loop: { when: token_rate.ratio > loop_ratio, for: 3m }
  slow: { when: token_rate.ratio > patience, diagnosis: Unknown }
`;

test("rules and params are read in any spelling, over the built-in runbook", () => {
  const { kind, params, rules, runbook } = watchdog(LOOP);
  expect({ kind, params, rules }).toEqual({
    kind: "detectors",
    params: { loop_ratio: 2000, patience: 300 },
    rules: {
      "reasoning-loop": { when: "token_rate.ratio > loop_ratio", for: 180, diagnosis: "reasoning-loop", args: {} },
      slow: { when: "token_rate.ratio > patience", for: 0, diagnosis: "unknown", args: {} },
    },
  });
  expect(runbook["mcp-drop"]).toContainEqual(expect.objectContaining({ action: "mcp_restart" }));
});

test("the watchdog is default unless one is named", () => {
  expect(loadInputs({ scenario: "healthy" }).watchdog.name).toBe("default");
});

test("a step has a default time, and its arguments stay as they travel", () => {
  const { runbook } = watchdog(`
runbook:
  Slow Inbox:
    - Nudge
    - { action: set-ack-wait, Ack-Wait: 45 min }
    - { after: 2m, action: context_reset, args: { preserve_task: no } }
  stale-git: restart
  mcp-drop: null
`);
  expect(runbook["slow-inbox"]).toEqual([
    { after: 0, action: "nudge", args: {} },
    { after: 60, action: "set_ack_wait", args: { ack_wait: "45 min" } },
    { after: 120, action: "context_reset", args: { preserve_task: false } },
  ]);
  expect(runbook["stale-git"]).toEqual([{ after: 0, action: "restart", args: {} }]);
  expect(runbook).not.toHaveProperty("mcp-drop");
});

test("a rule's arguments are expressions that give what the remedy takes", () => {
  const { rules } = watchdog(
    `rules: { unknown: { when: true, args: { server: "'github'", ack_wait: 30m, preserve_task: false } } }`,
  );
  expect(rules.unknown.args).toEqual({ server: "'github'", ack_wait: '"30m"', preserve_task: "false" });
});

test("removing an inherited rule takes its param along, but setting that param is an error", () => {
  const files = { "base.yaml": LOOP, "watchdog.yaml": "extends: base.yaml\nrules: { slow: null }" };
  const { params, rules } = load(files, ["watchdog.params.loop_ratio=5"]).watchdog;
  expect([params, Object.keys(rules)]).toEqual([{ loop_ratio: 5 }, ["reasoning-loop"]]);
  expect(problems(files, ["watchdog.params.patience=1m"])).toEqual([
    at("--set watchdog.params.patience=1m", "nothing uses"),
  ]);
  expect(problems(files, ["watchdog.params.loop_rato=1"])).toEqual([
    at("--set watchdog.params.loop_rato=1", '"loop_ratio"?'),
  ]);
});

test("a section with nothing under it changes nothing", () => {
  const { rules } = load({ "base.yaml": LOOP, "watchdog.yaml": "extends: base.yaml\nrules:\n  # slow: null" }).watchdog;
  expect(Object.keys(rules)).toHaveLength(2);
});

test("oracle and external get their kind from being those built-ins", () => {
  expect(["Oracle", "external"].map((name) => named(name).watchdog.kind)).toEqual(["oracle", "external"]);
  expect(named(join(folderWith({ "oracle.yaml": LOOP }), "oracle.yaml")).watchdog.kind).toBe("detectors");
  expect(() => named("oracle", ["watchdog.rules.unknown.when=true"])).toThrow("has no rules");
});

test.each([
  ["extends: oracle", "cannot be extended"],
  ["extends: watchdog.yaml", "circular"],
  ["params: { limit: 5 }", 'nothing uses the param "limit"'],
  ["params: { 2x: 5 }", "cannot name"],
  ["{ params: { p: '1,5m' }, rules: { unknown: p > 1 } }", "has a comma"],
  ["{ params: { p: 90% }, rules: { unknown: p > 1 } }", "percentage or a share"],
  ["{ params: { p: [1] }, rules: { unknown: p > 1 } }", "must be a number"],
  ["{ params: { p: 1 }, rules: { unknown: token_rate.ration > p } }", 'did you mean "token_rate.ratio"?'],
  ["rules: { unknown: { when: token_rate.ratio } }", "must give true or false"],
  ["rules: { unknown: { when: ! true } }", "in quotes"],
  ["rules: { unknown: { for: 1m } }", "lacks when"],
  ["rules: { unknown: { when: true, args: { sever: \"'a'\" } } }", 'did you mean "server"?'],
  ["rules: { unknown: { when: true, args: { server: octopus } } }", "Text needs quotes"],
  ["rules: { unknown: { when: true, args: { ack_wait: 90 } } }", "must give text"],
  ["rules: { mcp-dorp: { when: true } }", 'did you mean "mcp-drop"?'],
  ["rules: { a: { when: true, diagnosis: gremlins } }", 'the runbook has no "gremlins"'],
  ["runbook: { a: [nudg] }", 'did you mean "nudge"?'],
  ["runbook: { a: [{ action: restart, server: github }] }", 'restart has no argument "server"'],
  ["runbook: { a: [{ action: set_ack_wait, ack_wait: 30 }] }", "has no unit"],
  ["runbook: { a: [{ action: nudge, message: a, args: { message: b } }] }", "keep one"],
  ["detectors: { a: {} }", "needs a module"],
  ["detectors: { a: { module: ./gone.ts } }", "there is no file"],
  ["detectors: { a: { command: [python3, gone.py] } }", "there is no file"],
  ["detectors: { a: { command: 'a | b' } }", "no shell"],
  ["detectors: { a: { module: watchdog.yaml, command: [a] } }", "not both"],
  ["detectors: { a: { command: [a], events: [steps] } }", 'did you mean "step"?'],
  ["detectors: { a: { command: [a], params: { b: $gone } } }", 'no param "gone"'],
])("%s is refused", (text, cause) => {
  expect(problems({ "watchdog.yaml": text })).toEqual([at("watchdog.yaml:1", cause)]);
});

describe("a detector", () => {
  test("has its files hashed, from the folder of the file that names them", () => {
    const folder = folderWith({
      "team/base.yaml": "detectors: { Mine: { module: mine.ts }, theirs: { command: python3 detect.py --rate 1.10 } }",
      "team/mine.ts": "module",
      "team/detect.py": "script",
      "watchdog.yaml": "extends: team/base.yaml\ndetectors: { theirs: { events: [Step, status] } }",
    });
    const inputs = named(join(folder, "watchdog.yaml"));
    expect(inputs.watchdog.detectors).toEqual({
      mine: { module: "./mine.ts", params: {}, hashes: { "mine.ts": sha256("module") } },
      theirs: {
        command: ["python3", "detect.py", "--rate", "1.10"],
        params: {},
        events: ["step", "status"],
        hashes: { "detect.py": sha256("script") },
      },
    });
    expect(inputs.detectorFolders).toEqual({ mine: join(folder, "team"), theirs: join(folder, "team") });
  });

  test("keeps its own params as written, but for $name", () => {
    const { params, detectors } = watchdog(`
params: { wait: 2m }
detectors:
  a: { command: [a], params: { maxWait: $wait, max_wait: 2m, deep: [{ Key: $Wait }], price: $$wait, nothing: null } }
`);
    expect(params).toEqual({ wait: 120 });
    expect(detectors.a.params).toEqual({
      maxWait: 120,
      max_wait: "2m",
      deep: [{ Key: 120 }],
      price: "$wait",
      nothing: null,
    });
  });

  test("may stand for a whole watchdog", () => {
    const folder = folderWith({ "My Own.mjs": "code" });
    const inputs = named(join(folder, "My Own.mjs"));
    expect(inputs.watchdog).toMatchObject({
      name: "My Own",
      rules: {},
      detectors: { "my-own": { module: "./My Own.mjs" } },
    });
    expect(inputs.detectorFolders).toEqual({ "my-own": folder });
  });

  test("leaves no absolute path in the spec, and can still be started", () => {
    const far = folderWith({ "mine.ts": "module", run: "program", "a.json": "{}" });
    const command = [join(far, "run"), `--config=${join(far, "a.json")}`, join(far, "not-yet.log")];
    const inputs = load({
      "watchdog.yaml": JSON.stringify({ detectors: { a: join(far, "mine.ts"), b: { command } } }),
    });
    const { a, b } = inputs.watchdog.detectors;
    expect(JSON.stringify(inputs.watchdog)).not.toContain("fleet-chaos é");
    expect(resolve(inputs.detectorFolders.a, a.module)).toBe(join(far, "mine.ts"));
    expect(b).toMatchObject({
      command: ["run", "--config=a.json", "not-yet.log"],
      hashes: { run: sha256("program"), "a.json": sha256("{}") },
    });
    expect(inputs.detectorCommands).toEqual({ b: command });
  });
});

test("says how to use a script that is given in place of a watchdog", () => {
  const watchdog = "examples/detectors/stall.py";
  expect(() => loadInputs({ scenario: "healthy", watchdog })).toThrow("command: [python3, stall.py]");
});
