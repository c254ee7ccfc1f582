import type { CommandDefinition } from "../shared/command-definition.js";
import { oneOf } from "../shared/flags.js";

export const definition: CommandDefinition = {
  description: "keep a kind cluster between runs, or delete it",
  addFlags: (command) =>
    command.argument("<up|down>", "up makes the cluster, and down deletes it", oneOf(["up", "down"])),
  help: {
    notes: "It needs kind and Docker. Without it, each run with --cluster kind makes a cluster and deletes it.",
    examples: ["cluster up", "run pvc-rollout-deadlock --cluster kind", "cluster down"],
    pages: ["engines.md"],
  },
};
