// Holds the fleet against real sessions, which are not in the project:
//   SESSIONS=folder make verify ARGS=calibrate/ladder
// Each folder or recorded scenario in it is one project. A scenario's incidents are left out.
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { calibrateFiles } from "../../../src/commands/calibrate/calibrate.js";
import { compareFigures, type FigureName } from "../../../src/commands/calibrate/figures.js";
import { StepSample } from "../../../src/commands/calibrate/fit/sample.js";
import { simulate } from "../../../src/commands/calibrate/fit/simulate.js";
import { openHealthyHistory, YAML } from "../../../src/commands/calibrate/healthy-history.js";
import { isWithin, Ladder, type LadderRow } from "../../../src/commands/calibrate/ladder.js";
import { loadInputs } from "../../../src/config/inputs.js";
import { readHistory } from "../../../src/telemetry/sources/read-history.js";

const folder = process.env.SESSIONS;
const projects = (folder === undefined ? [] : readdirSync(folder, { withFileTypes: true }))
  .filter((entry) => !entry.isFile() || YAML.test(entry.name))
  .map(({ name }) => name);
const MIN_JUDGED = 8;
const FIGURES: FigureName[] = [
  "calls_per_minute",
  "turn_median_s",
  "turn_p90_s",
  "turn_p99_s",
  "call_median_s",
  "call_p90_s",
  "call_p99_s",
];

function shareWithin(title: string, ladder: LadderRow[], factor: number) {
  const judged = ladder.filter(({ ratio }) => ratio !== null);
  const missed = judged.filter((row) => !isWithin(row, factor));
  console.log(`${title}: within ${factor}× on ${judged.length - missed.length} of ${judged.length} thresholds`);
  for (const { threshold, real, simulated } of missed)
    console.log(`  ${threshold}: real ${real}, simulated ${simulated}`);
  return judged.length < MIN_JUDGED ? undefined : 1 - missed.length / judged.length;
}

const healthy = loadInputs({ scenario: "healthy", watchdog: "none", set: ["scenario.duration=60h"] });
let standard: Promise<[StepSample, Ladder]> | undefined;
async function simulateStandard(): Promise<[StepSample, Ladder]> {
  const ladder = new Ladder();
  return [await simulate(healthy, 3, { ladder }), ladder];
}

it.runIf(folder === undefined)("needs real sessions", ({ skip }) => skip("set SESSIONS to a folder of projects"));

describe.each(projects)("%s", (project) => {
  const open = () => openHealthyHistory([join(folder!, project)]);

  it("is matched by a fleet that was calibrated on it", async ({ skip }) => {
    const { files, ...options } = open();
    const { ladder, real, simulated } = await calibrateFiles(files, options);
    const share = shareWithin(`${project}, calibrated`, ladder, 2) ?? skip("too few episodes to judge by");
    const figures = compareFigures(real, simulated);
    const errors = FIGURES.map(
      (name) => [name, Math.round(100 * (figures[name].simulated! / figures[name].real! - 1))] as const,
    );
    console.log(`  errors in %: ${errors.join("  ")}`);
    expect.soft(share).toBeGreaterThanOrEqual(0.85);
    expect(errors.filter(([, percent]) => !(Math.abs(percent) <= 20))).toEqual([]);
  });

  it("is near the standard fleet", async ({ skip }) => {
    const { files, contextWindow, isHealthy = () => true } = open();
    const [real, ladder] = [new StepSample(healthy.fleet.tools), new Ladder(contextWindow)];
    await readHistory(files, (all) => {
      const items = all.filter(isHealthy);
      real.add(items);
      return ladder.add(items);
    });
    const [simulated, simulatedLadder] = await (standard ??= simulateStandard());
    const figures = compareFigures(real, simulated);
    const share = shareWithin(`${project}, standard`, ladder.compare(simulatedLadder), 3);
    console.log(
      `  real and simulated: ${Object.entries(figures)
        .map(([name, one]) => `${name} ${one.real?.toPrecision(3)} ${one.simulated?.toPrecision(3)}`)
        .join(", ")}`,
    );
    expect(share ?? skip("too few episodes to judge by")).toBeGreaterThanOrEqual(0.8);
  });
});
