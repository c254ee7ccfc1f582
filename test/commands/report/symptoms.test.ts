import { join } from "node:path";
import { expect, it } from "vitest";
import { faults } from "../../../src/faults/index.js";
import { readReportData } from "../../../src/commands/run/report/report-data.js";
import { selectSignals } from "../../../src/commands/run/report/incident-evidence.js";
import { signals } from "../../../src/watchdog/signals/index.js";
import { reportFolders, SHORT } from "./folders.js";

const { storedRun } = reportFolders();

it("has signals to chart for every fault that telemetry can show", () => {
  const seen = Object.values(faults).filter(
    (fault) => !fault.masks && Object.values(fault.modes).some((mode) => !mode.undetectable),
  );
  const charted = Object.values(faults).filter(({ symptoms }) => symptoms.length > 0);
  expect(charted.map(({ name }) => name)).toEqual(seen.map(({ name }) => name));
  for (const name of charted.flatMap(({ symptoms }) => symptoms))
    expect(signals[name]?.type, name).toMatch(/number|boolean/);
});

it("shows where to look for a fault that the watchdog missed", async () => {
  const folder = await storedRun({ ...SHORT, faults: [{ fault: "tool-loop", at: "1m" }] }, { watchdog: "none" });
  const { incidents } = await readReportData(join(folder, "record.jsonl"));
  const [first] = selectSignals(incidents[0]!.evidence!);
  expect(first).toMatchObject({ signal: "calls.repeats", cited: false });
  expect(first!.points.at(-1)!.value).toBeGreaterThan(20);
});
