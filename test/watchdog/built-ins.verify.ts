import { expect, it } from "vitest";
import { measure } from "../../src/index.js";
import { mean } from "../support/runs.js";
import { cheatSuite } from "./cheats.js";

cheatSuite(["core"], 60);

it("has default recover in at most half of triage's time, within 10 false alarms per agent-day", async () => {
  const five = ["mcp-drop", "context-bloat", "permission-denied", "stale-git", "reasoning-loop"];
  const figures = async (watchdog: string) => {
    const { scenarios } = await measure([...five, "healthy"], { watchdog });
    return {
      mttr_s: mean(scenarios.slice(0, 5).map(({ mttr_s }) => mttr_s!.value)),
      false_alarms: scenarios[5]!.false_alarms_per_agent_day!.value,
    };
  };
  const [ours, published] = [await figures("default"), await figures("triage")];
  console.table({ default: ours, triage: published });
  expect(ours.mttr_s).toBeLessThanOrEqual(published.mttr_s / 2);
  expect(ours.false_alarms).toBeLessThanOrEqual(10);
});
