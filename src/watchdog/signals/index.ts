import { callSignals } from "./calls.js";
import { contextSignals } from "./context.js";
import { gitSignals } from "./git.js";
import { livenessSignals } from "./liveness.js";
import { logSignals } from "./logs.js";
import { mcpSignals } from "./mcp.js";
import { infrastructureSignals } from "./infrastructure.js";
import { taskSignals } from "./tasks.js";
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
  ...infrastructureSignals,
};
