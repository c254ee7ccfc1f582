// Fits the values of fleets/standard.yaml, and prints them as a fleet file to copy from.
//   node scripts/fit-standard.mjs RECORDED-SCENARIO
// It differs from `calibrate` in keeping what is known of the imitated fleet: its tools, window and long sessions.
import { formatFleetFile } from "../dist/commands/calibrate/fleet-file.js";
import { compareFigures } from "../dist/commands/calibrate/figures.js";
import { fitFleet } from "../dist/commands/calibrate/fit/fit.js";
import { StepSample } from "../dist/commands/calibrate/fit/sample.js";
import { kindOfTool } from "../dist/commands/calibrate/fit/tool-kinds.js";
import { openHealthyHistory } from "../dist/commands/calibrate/healthy-history.js";
import { loadInputs } from "../dist/config/inputs.js";
import { readHistory } from "../dist/telemetry/sources/read-history.js";

/** The other tools are mostly for keeping notes, and as quick as a read. */
const TOOL_OF_KIND = { shell: "Bash", search: "Grep", edit: "Edit", subagent: "Task", read: "Read", other: "Read" };

const healthy = loadInputs({ scenario: "healthy", watchdog: "none" });
const { tools, context } = healthy.fleet;
const { files, isHealthy = () => true } = openHealthyHistory(process.argv.slice(2));
const real = new StepSample(tools);
await readHistory(files, (items) => {
  for (const { step } of items)
    if (step?.tool_name && !Object.hasOwn(tools, step.tool_name)) step.tool_name = TOOL_OF_KIND[kindOfTool(step.tool_name)];
  real.add(items.filter(isHealthy));
});
const keeps = (path) => path.at(-1) === "new_session";
const { settings, simulated } = await fitFleet(real, healthy, { contextWindow: context.window, keeps });
console.log(formatFleetFile(settings));
console.table(compareFigures(real, simulated));
