import { defineDefence } from "./definition.js";

/** This defence needs no hooks: saving and resuming are in `../tasks/checkpoints.ts`. */
export const checkpoints = defineDefence({
  name: "checkpoints",
  summary:
    "Saves the task, its step and its ack subject every `tasks.checkpoint_every`. A new process resumes from there.",
  cost: "an agent cannot start while the store is down.",
  settings: {},
});
