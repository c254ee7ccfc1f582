import { execFile } from "node:child_process";
import { join } from "node:path";
import { promisify } from "node:util";
import { scratchFile } from "../support/runs.js";

const ROLES = ["ceo", "cto", "cso", "backend", "frontend", "marketing", "devops"];

/** The live heap in MB at the end of each simulated day, in a process that does nothing else. */
export async function heapByDay(agentsARole: number, days: number): Promise<number[]> {
  const scenario = scratchFile("long.yaml", {
    duration: `${days}d`,
    fleet: { agents: Object.fromEntries(ROLES.map((role) => [role, { count: agentsARole }])) },
    faults: ["mcp-drop", "context-bloat", "reasoning-loop", "pod-crash", "ack-wait-cascade"].map((fault) => ({
      fault,
      agent: "all",
      at: `1h..${24 * days - 2}h`,
    })),
  });
  const probe = join(import.meta.dirname, "heap-by-day.mjs");
  return JSON.parse((await promisify(execFile)(process.execPath, ["--expose-gc", probe, scenario])).stdout);
}
