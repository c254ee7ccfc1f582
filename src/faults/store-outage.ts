import { z } from "zod";
import { every } from "../sim/coroutine.js";
import { drawStrength, setWording, STRENGTH, WORDING } from "./common/variation.js";
import { defineFault } from "./fault.js";

/** A store that fails in part is up or down for this long at a time. */
const SPELL_S = 60;

export const storeOutage = defineFault({
  name: "store-outage",
  summary: "The store of task records and checkpoints stops taking the agents' writes.",
  scope: "infrastructure",
  fleetWide: true,
  options: z.strictObject({ ...STRENGTH, ...WORDING }),
  modes: {
    down: {
      summary: "Agents work on unsaved, and then can neither close their task nor take the next, nor start up.",
      cures: [["failover_store"]],
    },
  },
  symptoms: ["log.store_errors_5m", "fleet.store_errors_5m"],
  runbook: [{ action: "failover_store" }, { after: "5m", action: "page_human" }],

  canInject: () => true,

  inject(target) {
    const { store, world, name } = target.agent;
    const { replica, failovers } = store;
    const strength = drawStrength(target);
    setWording(target, "store_unavailable");
    let removed = false;
    const isPresent = (): boolean => !removed && store.failovers === failovers;
    let endSpell: (() => void) | undefined;
    function setDown(down: boolean): void {
      if (down) return void (endSpell ??= replica.refuse([name]));
      endSpell?.();
      endSpell = undefined;
    }
    setDown(strength.strikes());
    const spells = every(world.scheduler, SPELL_S, SPELL_S, () =>
      isPresent() ? setDown(strength.strikes()) : spells.cancel(),
    );
    return {
      detail: `the store takes no writes${strength.detail}`,
      isPresent,
      takesEffect: (event) => event.kind === "store_error",
      remove() {
        removed = true;
        setDown(false);
      },
    };
  },
});
