import { join } from "node:path";
import { afterEach, expect, test, vi } from "vitest";
import { validate } from "../../src/commands/validate/command.js";
import { checkFile } from "../../src/commands/validate/check-file.js";
import { folderWith } from "../config/folder.js";

afterEach(() => vi.restoreAllMocks());

async function run(files, options = {}) {
  const folder = folderWith(files);
  const [stdout, stderr] = [process.stdout, process.stderr].map((stream) =>
    vi.spyOn(stream, "write").mockReturnValue(true),
  );
  const code = await validate(
    Object.keys(files).map((name) => join(folder, name)),
    options,
  );
  const text = (spy) =>
    spy.mock.calls
      .map(([chunk]) => chunk)
      .join("")
      .replaceAll(`${folder}/`, "");
  return { code, stdout: text(stdout), stderr: text(stderr) };
}

test.each([
  ["a.yaml", "faults: []", "scenario"],
  ["a.yaml", "fualts: []", "scenario"],
  ["a.yaml", "description: Nothing happens.", "scenario"],
  ["a.yaml", "Agents: [cto]", "fleet"],
  ["a.yaml", "extends: standard", "fleet"],
  ["a.yaml", "extends: other.yaml", "fleet"],
  ["a.yaml", "extends: default", "watchdog"],
  ["a.yaml", "runbook: {}", "watchdog"],
  ["watchdogs/a.yaml", "description: Does nothing.", "watchdog"],
  ["scenarios/a.yaml", "rules: {}", "watchdog"],
])("%s with %j is a %s", (name, text, kind) => {
  const folder = folderWith({ [name]: text, "other.yaml": "inbox: { prefetch: 1 }" });
  expect(checkFile(join(folder, name)).kind).toBe(kind);
});

test("a good file gets one line, and no module is run", async () => {
  expect(await run({ "a.yaml": "faults: [mcp-drop]", "b.mjs": "throw new Error()" })).toEqual({
    code: 0,
    stdout: "a.yaml: a valid scenario with 1 fault and 7 agents\nb.mjs: a valid watchdog with 0 rules and 1 detector\n",
    stderr: "",
  });
});

test("a bad file does not keep the others from being checked", async () => {
  const { code, stdout, stderr } = await run({ "a.yaml": "[", "b.yaml": "duration: 5", "c.yaml": "agents: [cto]" });
  expect([code, stdout]).toEqual([2, "c.yaml: a valid fleet with 1 agent\n"]);
  expect(stderr).toMatch(/^a\.yaml:1:\d+: .*\nb\.yaml:1:11: .*no unit.*\n$/);
});

test("--json prints the result alone", async () => {
  const { code, stdout, stderr } = await run({ "a.yaml": "duration: 5" }, { json: true });
  expect([code, stderr]).toEqual([2, ""]);
  expect(JSON.parse(stdout)).toMatchObject({
    kind: "validate",
    version: 1,
    valid: false,
    files: [{ file: "a.yaml", kind: "scenario", valid: false, problems: [expect.stringContaining("no unit")] }],
  });
});
