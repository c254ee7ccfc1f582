import { z } from "zod";
import { addCause } from "./common/overlap.js";
import { defineFault } from "./fault.js";

export const storeOutage = defineFault({
  name: "store-outage",
  summary: "The store of task records and checkpoints stops answering.",
  scope: "infrastructure",
  fleetWide: true,
  options: z.strictObject({}),
  modes: {
    down: {
      summary: "Agents work on unsaved, and then can neither close their task nor take the next, nor start up.",
      cures: [["failover_store"]],
    },
  },
  symptoms: ["log.store_errors_5m", "fleet.store_errors_5m"],
  runbook: [{ action: "failover_store" }, { after: "5m", action: "page_human" }],

  canInject: () => true,

  inject({ agent: { store } }) {
    return {
      detail: "the store gives no answer",
      ...addCause(store.outages),
      takesEffect: (event) => event.kind === "store_error",
    };
  },
});
