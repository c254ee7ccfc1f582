import { Random } from "../../sim/random.js";
import type { Fault } from "../../faults/fault.js";
import { possibleTargets } from "../../faults/common/targets.js";
import type { ScenarioFault } from "../../protocol/inputs.js";
import { catalogueWith, entryKeysOf, type ExerciseInputs } from "./own-faults.js";

/** Faults are due within this share of the duration, which leaves time to find and cure the last one. */
const INJECTION_WINDOW = { from: 0.05, to: 0.6 };

/**
 * Draws faults that need a responder, each on one agent.
 * No fault or agent repeats until all have been used.
 */
export function drawRandomFaults(
  { scenario, fleet, ownFaults = [] }: ExerciseInputs,
  count: number,
  seed: number,
): ScenarioFault[] {
  const chance = new Random(seed, "scenario", "surprise");
  const nextFault = createPicker(
    catalogueWith(ownFaults).filter((fault) => playableModes(fault).length > 0),
    chance,
  );
  const nextAgent = createPicker(fleet.agents, chance);
  const slotStart_s = (slot: number): number =>
    scenario.duration * (INJECTION_WINDOW.from + ((INJECTION_WINDOW.to - INJECTION_WINDOW.from) * slot) / count);
  return Array.from({ length: count }, (_, slot) => {
    const fault = nextFault();
    const { name, options } = fault;
    const mode = chance.pick(playableModes(fault));
    const chosen = options.parse("mode" in options.shape ? { mode } : {});
    const targets = new Set(possibleTargets(fault, chosen, fleet));
    return {
      ...entryKeysOf(name, ownFaults),
      agent: [nextAgent((agent) => targets.has(agent.name)).name],
      at: { min: slotStart_s(slot), max: slotStart_s(slot + 1) },
      with: chosen,
      expect: {},
    };
  });
}

/** The modes that reliably take effect, are visible to responders, and do not end by themselves. */
function playableModes({ modes, masks }: Fault): string[] {
  const playable = Object.entries(modes).filter(([, mode]) => !mode.endsByItself && !mode.rare && !mode.undetectable);
  return masks ? [] : playable.map(([name]) => name);
}

/** Picks at random without replacement, and starts over when every item that suits has been picked. */
function createPicker<T>(items: T[], chance: Random): (suits?: (item: T) => boolean) => T {
  let remaining: T[] = [];
  return (suits = () => true) => {
    if (!remaining.some(suits)) remaining = items;
    const picked = chance.pick(remaining.filter(suits));
    remaining = remaining.filter((each) => each !== picked);
    return picked;
  };
}
