// In a study that has both kinds of scenario, each kind takes only the settings that mean something to it.
import { RECORDED_KEYS, recordedScenarioSchema } from "../../config/scenario/recorded-schema.js";
import { canonical } from "../../text/names.js";

const SIMULATED_EXPECTATIONS = ["recover_within", "trajectory"];

const pathOf = (setting: string): string[] => (setting.split("=")[0] ?? "").split(/[.[]/).map((step) => step.trim());

/** `setting` is `path=value`, as `--set` takes it. */
export function isForHistoryOnly(setting: string): boolean {
  const [kind = "", key = ""] = pathOf(setting);
  return canonical(kind, ["scenario"]) !== undefined && canonical(key, RECORDED_KEYS) !== undefined;
}

export function isForSimulationOnly(setting: string): boolean {
  const [kind = "", key = "", expectation = ""] = pathOf(setting);
  if (canonical(kind, ["scenario"]) === undefined) return canonical(kind, ["fleet"]) !== undefined;
  const known = canonical(key, Object.keys(recordedScenarioSchema.shape));
  return known === undefined || (known === "expect" && canonical(expectation, SIMULATED_EXPECTATIONS) !== undefined);
}
