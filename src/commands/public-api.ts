// The library's `run`, `measure` and `compare`. Given `out`, they leave a report there, as the commands do.
import { compare as compareWithoutReport } from "./compare/compare.js";
import { compareReport } from "./compare/report.js";
import { measure as measureWithoutReport } from "./measure/measure.js";
import { measureReport } from "./measure/report.js";
import { run as runWithoutReport } from "./run/public-api.js";
import { recordedRunReport } from "./run/recorded/report.js";
import { writeRunReport } from "./run/write-report.js";
import { warnIfReportFails } from "./shared/report/report-file.js";
import { writeResultReport } from "./shared/report/result-report.js";

const warn = (text: string): void => process.emitWarning(text);

/** Runs a scenario, by name or path, once on the embedded engine, or plays its history. */
export const run: typeof runWithoutReport = async (scenario, options) => {
  const result = await runWithoutReport(scenario, options);
  if (options?.out === undefined) return result;
  const { out, signal } = options;
  const writing = "history" in result ? writeResultReport(out, [recordedRunReport]) : writeRunReport(out, signal);
  await warnIfReportFails(writing, warn);
  return result;
};

/** Runs each scenario on many seeds, and gives every figure with its 95% interval. */
export const measure: typeof measureWithoutReport = async (scenarios, options) => {
  const result = await measureWithoutReport(scenarios, options);
  if (options?.out !== undefined) await warnIfReportFails(writeResultReport(options.out, [measureReport]), warn);
  return result;
};

/** The rollout gate: runs both sides on the same seeds, `healthy` included, and judges the paired differences. */
export const compare: typeof compareWithoutReport = async (scenarios, options) => {
  const result = await compareWithoutReport(scenarios, options);
  if (options?.out !== undefined) await warnIfReportFails(writeResultReport(options.out, [compareReport]), warn);
  return result;
};
