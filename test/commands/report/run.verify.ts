import { statSync } from "node:fs";
import { expect, it } from "vitest";
import { writeReport } from "../../../src/commands/report/write-report.js";
import { read, reportFolders, resultIn } from "./folders.js";

const { storedRun, file } = reportFolders();

it("stays under 5 MB for 24 hours of false alarms, and still tells of the incident", async () => {
  const rules = { noisy: { diagnosis: "reasoning-loop", when: "token_rate.tool_calls_per_minute > 4" } };
  const watchdog = file("noisy.yaml", { extends: "default", rules });
  const folder = await storedRun({ duration: "24h", faults: [{ fault: "mcp-drop", at: "3h" }] }, { watchdog });
  expect(resultIn(folder).false_alarms).toBeGreaterThan(1000);
  expect(statSync(await writeReport(folder)).size).toBeLessThan(5_000_000);
  expect(read(folder, "postmortem.md")).toMatch(/\| onset \|.*\| end \|.*more are in record\.jsonl/s);
});
