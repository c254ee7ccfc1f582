// The library's `run`, `measure` and `compare`, which leave a report in `out` as the commands do.
import { run as runAlone } from "./run/library.js";
import { compare as compareAlone } from "./compare/compare.js";
import { measure as measureAlone } from "./measure/measure.js";
import { tryReport } from "./shared/try-report.js";

async function reported<Result>(result: Result, options?: { out?: string; signal?: AbortSignal }): Promise<Result> {
  if (options?.out !== undefined)
    await tryReport(options.out, options.signal, { warn: (text) => process.emitWarning(text) });
  return result;
}

/** Runs a scenario, by name or path, once on the embedded engine. */
export const run: typeof runAlone = async (scenario, options) => reported(await runAlone(scenario, options), options);

/** Runs each scenario on many seeds, and gives every figure with its 95% interval. */
export const measure: typeof measureAlone = async (scenarios, options) =>
  reported(await measureAlone(scenarios, options), options);

/** The rollout gate: runs both sides on the same seeds, `healthy` included, and judges the paired differences. */
export const compare: typeof compareAlone = async (scenarios, options) =>
  reported(await compareAlone(scenarios, options), options);
