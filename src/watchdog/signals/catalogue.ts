import { callSignals } from "./catalogue/calls.js";
import { contextSignals } from "./catalogue/context.js";
import { gitSignals } from "./catalogue/git.js";
import { livenessSignals } from "./catalogue/liveness.js";
import { logSignals } from "./catalogue/logs.js";
import { mcpSignals } from "./catalogue/mcp.js";
import { surroundingSignals } from "./catalogue/surroundings.js";
import { taskSignals } from "./catalogue/tasks.js";
import type { Signal } from "./signal.js";

/** Everything that a rule can name, in the order in which the docs list it. */
export const signals: Record<string, Signal> = {
  ...livenessSignals,
  ...contextSignals,
  ...callSignals,
  ...mcpSignals,
  ...gitSignals,
  ...logSignals,
  ...taskSignals,
  ...surroundingSignals,
};
