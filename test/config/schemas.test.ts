import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { Ajv } from "ajv";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { builtIns } from "../../src/config/built-ins.js";
import { jsonSchemas } from "../../src/config/json-schemas.js";
import { PACKAGE_ROOT } from "../../src/package.js";

const read = (...path) => readFileSync(join(PACKAGE_ROOT, ...path), "utf8");
const ajv = new Ajv({ strictTypes: false, validateFormats: false });
const validators = new Map();

function errorsIn(name, value) {
  if (!validators.has(name)) validators.set(name, ajv.compile(JSON.parse(read("schemas", `${name}.json`))));
  const validator = validators.get(name);
  return validator(value) ? [] : validator.errors;
}

test("schemas/ is current; if not, run npm run build && node scripts/write-schemas.mjs", () => {
  const files = readdirSync(join(PACKAGE_ROOT, "schemas"), { recursive: true }).filter((name) =>
    name.endsWith(".json"),
  );
  expect(Object.fromEntries(files.map((name) => [name, JSON.parse(read("schemas", name))]))).toEqual(jsonSchemas());
});

test.each(["scenario", "fleet", "watchdog"])("every built-in %s passes its schema", (kind) => {
  const names = [...builtIns(kind).map(({ name }) => name), ...(kind === "watchdog" ? ["base/runbook"] : [])];
  for (const name of names) {
    expect(errorsIn(kind, parse(read(`${kind}s`, `${name}.yaml`), { merge: true })), name).toEqual([]);
  }
});

test.each([
  [
    "scenario",
    "{ fleet: { extends: standard, agents: [cto] }, faults: [stale-git, { fault: MCP-Drop, agent: cto }] }",
    true,
  ],
  ["scenario", "duraton: 5m", false],
  ["scenario", "faults: [{ at: 5m }]", false],
  ["scenario", "faults: [{ fault: mcp-drop, with: { sever: a } }]", false],
  ["fleet", "{ agents: { ceo: null }, tasks: { load: 50% } }", true],
  ["fleet", "inbox: { prefetch: many }", false],
  [
    "watchdog",
    "{ rules: { a: null, b: { for: 1m } }, runbook: { a: [nudge, { action: mcp_restart, server: a }] } }",
    true,
  ],
  ["watchdog", "rules: { a: { wehn: x } }", false],
  ["telemetry/log", "{ type: log, agent: cto, t: 1.5, ts: 1, level: warn, message: a }", true],
  ["telemetry/log", "{ type: log, agent: cto, t: 1.5, ts: 1, level: loud, message: a }", false],
])("the %s schema holds %s to be %s", (name, text, valid) => {
  expect(errorsIn(name, parse(text)).length === 0).toBe(valid);
});
