import { expect, it } from "vitest";
import { embeddedEngine } from "../../src/run/engine.js";
import { runOnce } from "../../src/run/run.js";
import { inputsFor } from "../support/runs.js";

it("keeps a finished task's record for a day, and then deletes it, also if it was not really done", async () => {
  const faults = [{ fault: "premature-stop", at: "10m", lasts: "40m" }];
  const inputs = inputsFor({ duration: "30h", fleet: { agents: ["cto"] }, faults });
  const engine = embeddedEngine(inputs.fleet);
  const finished = new Map<string, number>();
  const { tasks } = await runOnce(inputs, 1, {
    engine,
    observers: [
      {
        onEvent: (event) =>
          event.type === "task" && event.status === "completed" && finished.set(event.task_id, event.t),
      },
    ],
  });
  const kept_h: number[] = [];
  const deleted_h: number[] = [];
  for (const [id, t] of finished) {
    engine.broker.store.get(`task.${id}`, (record) => (record ? kept_h : deleted_h).push(30 - t / 3600));
  }
  engine.scheduler.runUntil(engine.scheduler.now);
  expect(tasks.lost).toBeGreaterThan(0);
  expect(deleted_h).not.toEqual([]);
  expect(Math.min(...deleted_h)).toBeGreaterThanOrEqual(24);
  expect(Math.max(...kept_h)).toBeLessThan(25);
});
