import { expect, it } from "vitest";
import { describeForks } from "../../src/commands/replay/fork-text.js";
import { EventPrinter } from "../../src/commands/run/live-text.js";
import { OUTCOMES } from "../../src/protocol/result.js";

it("says that an open fork counts as the horizon", () => {
  const times = (count: number) => ({ count, share: { value: count / 2, low: 0, high: 1 }, draws: [] });
  const mean = { value: 120, low: 120, high: 120 };
  const text = (outcome: string) => {
    const outcomes = Object.fromEntries(OUTCOMES.map((each) => [each, times(each === outcome ? 2 : 0)]));
    const incidents = [{ fault: "mcp-drop", agent: "cto", outcomes, mttd_s: mean, mttr_s: mean }];
    return describeForks({ forks: 2, failed: times(0), trajectory: [], incidents } as never);
  };
  expect(text("open")).toContain("counts as the horizon");
  expect(text("recovered")).not.toContain("horizon");
});

it("counts one agent and one task in the singular", () => {
  const lines: string[] = [];
  new EventPrinter((line) => lines.push(line)).onReady({ agents: 1, busy: 1, tasks: 1 });
  expect(lines[0]).toContain("1 agent up, 1 busy, 1 task open.");
});
