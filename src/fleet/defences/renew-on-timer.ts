import { renewMessages } from "../agent/runtime.js";
import { defineDefence } from "./definition.js";

export const renewOnTimer = defineDefence({
  name: "renew_on_timer",
  summary: "Renews the messages that it holds with every heartbeat, during a step too.",
  cost: "a message every 10 s for each, and a stuck agent never shows a redelivery.",
  settings: {},

  start: ({ runtime }) => ({ onHeartbeat: () => renewMessages(runtime) }),
});
