import { loadInputs } from "../../../src/config/inputs.js";
import { Random } from "../../../src/sim/random.js";
import type { FleetSpec, LogNormal } from "../../../src/protocol/inputs.js";
import { fitFleet } from "../../../src/commands/calibrate/fit/fit.js";
import { simulate } from "../../../src/commands/calibrate/fit/simulate.js";
import { formatFleetFile } from "../../../src/commands/calibrate/fleet-file.js";
import { scratchFile } from "../../support/runs.js";

/** Far from the standard fleet, from which the fit starts. */
export const OTHER_FLEET = [
  "model.latency.median=5s",
  "model.tokens_per_second=60",
  "model.output_tokens.median=140",
  "model.parallel_calls=35%",
  "context.growth.median=700",
  "context.compact_at=120000",
  "context.compaction_time=40s..60s",
  "tools.Bash.weight=21",
  "tools.Read.weight=26",
  "tools.Bash.time.median=3s",
  "tools.Bash.fails=20%",
].map((change) => `fleet.${change}`);

export const MAIN_VALUES = [
  ...["latency.median", "tokens_per_second", "output_tokens.median", "output_tokens.sigma", "parallel_calls"].map(
    (key) => `model.${key}`,
  ),
  ...["growth.median", "growth.sigma", "compact_at"].map((key) => `context.${key}`),
  ...["compaction_time", "after_compaction"].flatMap((key) => [`context.${key}.min`, `context.${key}.max`]),
  ...["Bash", "Read", "Edit"].flatMap((tool) =>
    ["weight", "time.median", "time.sigma"].map((key) => `tools.${tool}.${key}`),
  ),
];

function p99Of(spread: LogNormal) {
  const chance = new Random("p99");
  return Float64Array.from({ length: 200_000 }, () => chance.logNormal(spread)).sort()[198_000]!;
}

/** Fits a fleet to a simulated one's steps, and gives each value's fitted size over its true one. */
export async function recover(hours: number, set: string[]) {
  const healthy = { scenario: "healthy", watchdog: "none" };
  const truth = loadInputs({ ...healthy, set: [...set, `scenario.duration=${hours}h`] });
  const { settings } = await fitFleet(await simulate(truth, 100_001), loadInputs(healthy), {
    maxAgentHours: 7 * hours,
  });
  const { fleet } = loadInputs({ ...healthy, fleet: scratchFile("fitted.yaml", formatFleetFile(settings)) });
  const at = (spec: FleetSpec, path: string) =>
    path
      .split(".")
      .reduce<object>(
        (inner, key) => (key === "p99" ? p99Of(inner as LogNormal) : Reflect.get(inner, key)),
        spec,
      ) as never;
  return (path: string) => at(fleet, path) / at(truth.fleet, path);
}
