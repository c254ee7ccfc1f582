import fc from "fast-check";
import { expect, it } from "vitest";
import { faults } from "../../src/faults/index.js";
import { ACTIONS } from "../../src/protocol/control.js";
import { inputsFor, type RecordedRun, recordRun } from "../support/runs.js";

const AGENTS = ["cto", "backend", "devops"];
/** Every fault has fallen due by then. */
const TROUBLE_S = 900;

const seconds = (max: number) => fc.integer({ min: 1, max }).map((value) => `${value}s`);
const entry = (lasting: boolean) =>
  fc.constantFrom(...Object.values(faults)).chain((fault) =>
    fc.record(
      {
        fault: fc.constant(fault.name),
        agent: fc.constantFrom("cto", "devops", "all"),
        at: seconds(TROUBLE_S),
        lasts: seconds(600),
        with: fc
          .constantFrom(...Object.entries(fault.modes))
          .map(([mode, { rare }]) => ({ ...("mode" in fault.options.shape && { mode }), ...rare })),
      },
      { requiredKeys: ["fault", "agent", "at", "with", ...(lasting ? [] : (["lasts"] as const))] },
    ),
  );
const remedy = fc.record({ agent: fc.constantFrom(...AGENTS), action: fc.constantFrom(...ACTIONS), at: fc.nat(1500) });
const schedule = (lasting: boolean) =>
  fc.record({
    faults: fc.array(entry(lasting), { minLength: 1, maxLength: 6 }),
    remedies: fc.array(remedy, { maxLength: 40, size: "max" }),
    watchdog: fc.constantFrom("none", "default", "triage", "oracle"),
    fleet: fc.constantFrom("fragile", "standard", "published", "hardened"),
    seed: fc.nat(),
  });
type Schedule = ReturnType<typeof schedule> extends fc.Arbitrary<infer Drawn> ? Drawn : never;

/** Short tasks, so that many begin, end and change hands among the faults. */
function play({ faults: planted, remedies, watchdog, fleet: base, seed }: Schedule, duration: string) {
  const fleet = {
    extends: base,
    agents: { ceo: null, cso: null, frontend: null, marketing: null },
    tasks: { length: "3m..10m", load: "40%", handed_over: "30%" },
    inbox: { ack_wait: "15m" },
  };
  const inputs = inputsFor({ duration, horizon: "20m", fleet, faults: planted }, { watchdog });
  return recordRun(inputs, seed, (event, { control }) => {
    if (event.type !== "rollout" || event.t > 0) return;
    for (const { agent, action, at } of remedies) if (agent === event.agent) control(agent, { action }, at + 1);
  });
}

/** Those that are not checked in every run. */
function checkFigures({ result, of }: RecordedRun) {
  for (const name of AGENTS) {
    const beats = of("heartbeat", name).filter(({ t }) => t > 0);
    expect(beats.filter(({ t }, index) => t === beats[index - 1]?.t)).toEqual([]);
  }
  const completed = of("task").filter(({ status }) => status === "completed");
  expect(result.useful_work).toBeLessThanOrEqual(1);
  expect(result.tasks.done).toBeLessThanOrEqual(completed.length - of("false_completion").length);
  expect(result.tasks.done).toBeGreaterThanOrEqual(0);
}

export function invariants(runs: number, seed: number) {
  it("breaks no invariant, and gives the same record twice, under any mix of faults and remedies", async () => {
    const property = fc.asyncProperty(schedule(true), async (drawn) => {
      const run = await play(drawn, "30m");
      checkFigures(run);
      expect(JSON.stringify((await play(drawn, "30m")).events) === JSON.stringify(run.events)).toBe(true);
    });
    await fc.assert(property, { seed, numRuns: runs });
  });

  it("finishes every task, or counts it as lost, once the faults have passed", async () => {
    const property = fc.asyncProperty(schedule(false), async (drawn) => {
      const run = await play(drawn, "5h");
      checkFigures(run);
      const { of, result } = run;
      const early = new Set(of("task").flatMap(({ t, task_id }) => (t < 2 * TROUBLE_S ? task_id : [])));
      const lost = of("task_lost").map(({ task_id }) => task_id);
      const last = new Map(of("task").map(({ task_id, status }) => [task_id, status]));
      // An impossible task is rightly stopped, and is not lost.
      const isClosed = (id: string) => ["completed", "stopped"].includes(last.get(id)!);
      expect([...early].filter((id) => !isClosed(id) && !lost.includes(id))).toEqual([]);
      expect(result.tasks.lost).toBe(new Set(lost).size);
    });
    await fc.assert(property, { seed, numRuns: Math.ceil(runs / 3) });
  });
}
