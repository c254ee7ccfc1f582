import { expandScenarios } from "../../config/built-ins.js";
import { loadInputs } from "../../config/inputs.js";
import { drawSurprise } from "./random-scenario.js";
import { InputError } from "../../protocol/errors.js";
import type { Inputs } from "../../protocol/inputs.js";
import type { GamedayFlags } from "./flags.js";

const INCIDENTS = 2;
const SURPRISE = ["scenario.name=surprise", "scenario.description=Faults drawn from the catalogue."];

/** Expectations are dropped: an exercise ends at its duration, which may leave no time to meet one. */
export function exerciseInputs(named: string | undefined, flags: GamedayFlags, seed: number): Inputs {
  const { fleet, watchdog = "none", incidents, duration } = flags;
  if (named !== undefined && incidents !== undefined) {
    throw new InputError("--incidents draws a surprise in place of a scenario. Give one of them.");
  }
  if (named !== undefined && expandScenarios([named]).length > 1) {
    throw new InputError("gameday takes one scenario. For a surprise from the catalogue, use --incidents.");
  }
  const set = [
    ...(named === undefined ? SURPRISE : []),
    ...(duration === undefined ? [] : [`scenario.duration=${duration}`]),
    ...(flags.set ?? []),
  ];
  const inputs = loadInputs({ scenario: named ?? "healthy", fleet, watchdog, set });
  if (inputs.watchdog.kind === "oracle") {
    throw new InputError("oracle would tell the responders the truth. It is on the scoreboard anyway: choose another.");
  }
  const drawn = named === undefined ? drawSurprise(inputs, incidents ?? INCIDENTS, seed) : [];
  const faults = [...inputs.scenario.faults, ...drawn].map((entry) => ({ ...entry, expect: {} }));
  return { ...inputs, scenario: { ...inputs.scenario, faults, expect: {} } };
}
