// How a process dies when it runs out of memory. A crash loop and a healthy agent's rare crash share this.
import type { ContainerExit } from "../../sim/broker-and-cluster-interfaces.js";
import type { World } from "../world.js";

export interface OutOfMemory extends ContainerExit {
  /** Its last log line. A process that the kernel kills writes none. */
  log?: string;
}

const HEAP_FULL = "Allocation failed - JavaScript heap out of memory";

/** Kubernetes says `OOMKilled` only when the kernel kills the container's first process at the container's limit. */
export const OUT_OF_MEMORY = {
  "oom-killed": { reason: "OOMKilled", code: 137 },
  "heap-limit": { reason: "Error", code: 134, log: `FATAL ERROR: Reached heap limit ${HEAP_FULL}` },
  "mark-compacts": {
    reason: "Error",
    code: 134,
    log: `FATAL ERROR: Ineffective mark-compacts near heap limit ${HEAP_FULL}`,
  },
  allocation: { reason: "Error", code: 1, log: "RangeError: Array buffer allocation failed" },
  killed: { reason: "Error", code: 137, log: "Killed" },
  silent: { reason: "Error", code: 137 },
} satisfies Record<string, OutOfMemory>;

export function runOutOfMemory(
  { world, name }: { world: World; name: string },
  { reason, code, log }: OutOfMemory,
): void {
  if (log !== undefined) world.log(name, "error", log);
  world.cluster.exitContainer(name, { reason, code });
}
