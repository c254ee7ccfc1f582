import type { Inputs } from "../protocol/inputs.js";
import { openAs } from "./file-kinds.js";
import { parseOverrides } from "./files/overrides.js";
import { Problems } from "./files/problems.js";
import { buildWatchdog } from "./watchdog/watchdog.js";

/** Like `loadInputs`, for a watchdog that has no scenario or fleet to watch. */
export function loadWatchdogInputs(watchdog = "default", set: string[] = []): Omit<Inputs, "scenario" | "fleet"> {
  const problems = new Problems();
  const overrides = parseOverrides(set, problems);
  const file = openAs("watchdog", watchdog, problems);
  return problems.orThrow(file && buildWatchdog(file, overrides.watchdog, problems));
}
