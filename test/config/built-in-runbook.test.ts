import { readFileSync } from "node:fs";
import { expect, it } from "vitest";
import { loadInputs } from "../../src/config/inputs.js";
import { RUNBOOK_FILE, runbookYaml } from "../../src/config/watchdog/built-in-runbook.js";
import { scratchFile } from "../support/runs.js";

const runbookOf = (watchdog: string) => loadInputs({ scenario: "healthy", watchdog }).watchdog.runbook;

it("gives every watchdog the steps that a fault declares", () => {
  expect(runbookOf("none")["mcp-drop"]).toEqual([
    { after: 0, action: "mcp_restart", args: {} },
    { after: 90, action: "restart", args: {} },
    { after: 300, action: "page_human", args: {} },
  ]);
});

it("has a current copy in watchdogs/base (`make docs` writes it)", () => {
  expect(readFileSync(RUNBOOK_FILE.path, "utf8")).toBe(runbookYaml());
});

it("lets a watchdog extend that copy", () => {
  const watchdog = scratchFile("extends-runbook.yaml", { extends: RUNBOOK_FILE.path });
  expect(runbookOf(watchdog)).toEqual(runbookOf("none"));
});
