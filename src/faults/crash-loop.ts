import { z } from "zod";
import { OUT_OF_MEMORY } from "../fleet/agent/out-of-memory.js";
import { choice, durationRange } from "../text/value-codecs.js";
import { isMidTask, processOf } from "./common/agent-state.js";
import { drawSize } from "./common/variation.js";
import { defineFault } from "./fault.js";

const EXITS = Object.keys(OUT_OF_MEMORY) as (keyof typeof OUT_OF_MEMORY)[];
/** How much one process's life differs from the next one's, as a factor. */
const JITTER = { min: 0.8, max: 1.2 };

export const crashLoop = defineFault({
  name: "crash-loop",
  summary: "The agent's stored memory has grown too large for the process that loads it.",
  scope: "workspace",
  options: z.strictObject({
    survives: durationRange
      .refine(({ min }) => min >= 1, "must be at least 1s")
      .default({ min: 3, max: 480 })
      .describe("About how long each process lasts: one draw for the incident, with short times the likelier"),
    exit: choice(["any", ...EXITS])
      .default("any")
      .describe(`How the process dies: ${EXITS.map((exit) => `\`${exit}\``).join(", ")}; or \`any\`, one of these`),
  }),
  modes: {
    memory: {
      summary:
        "Each process runs out of memory, and the pod goes into `CrashLoopBackOff`. A new pod loads the same memory, so `restart` only resets the back-off.",
      cures: [["clear_memory"]],
    },
  },
  symptoms: ["rollout.exits_15m", "rollout.backing_off", "heartbeat.age_s"],
  runbook: [
    { action: "clear_memory" },
    { after: "0s", action: "restart", note: "a new pod need not wait out the back-off" },
    { after: "10m", action: "page_human" },
  ],

  canInject: isMidTask,

  inject(target) {
    const {
      agent,
      options: { survives, exit },
      random,
      variation,
    } = target;
    const { memory, world, name } = agent;
    const survives_s = drawSize(target, survives);
    const drawn = variation("wording").pick(EXITS);
    const notes = {
      fillHeapIn_s: () => survives_s * random.between(JITTER),
      ending: OUT_OF_MEMORY[exit === "any" ? drawn : exit],
    };
    memory.oversized.add(notes);
    processOf(agent).load(notes);
    return {
      detail: `stored memory that fills the heap in about ${Math.round(survives_s)} s`,
      isPresent: () => memory.oversized.has(notes),
      takesEffect: (event) =>
        event.kind === "exit" && world.cluster.state(name).pods.some(({ reason }) => reason === notes.ending.reason),
      remove: () => memory.oversized.delete(notes),
    };
  },
});
