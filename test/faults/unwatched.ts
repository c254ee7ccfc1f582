import { expect } from "vitest";
import { loadInputs } from "../../src/config/inputs.js";
import { atFullStrength } from "../support/fault-families.js";
import { recordRun } from "../support/runs.js";

/** An unwatched run with its fault at full strength, and what its struck agent showed from the onset on. */
export async function unwatched(scenario: string, seed = 1, set: string[] = []) {
  const run = await recordRun(
    loadInputs({ scenario, watchdog: "none", set: [...atFullStrength(scenario), ...set] }),
    seed,
  );
  const { agent, onset_s } = run.result.incidents[0]!;
  expect(onset_s).not.toBeNull();
  const since: typeof run.of = (type) => run.of(type, agent).filter(({ t }) => t > onset_s!);
  const steps = (kind: string) => since("step").filter(({ event_type }) => event_type === kind);
  const servers = () => since("status").map(({ mcp_status }) => mcp_status!.connections);
  return { ...run, agent, since, steps, servers };
}
