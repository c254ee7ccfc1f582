import { expect, it } from "vitest";
import { inputsFor, recordRun, type RecordedRun, seedsFrom } from "../support/runs.js";

const outage = (more: object = {}) => ({ fault: "broker-outage", at: "5m", ...more });
const runWith = (faults: object[], seed = 1, watchdog = "none") =>
  recordRun(inputsFor({ duration: "20m", faults }, { watchdog }), seed);
const ends = ({ of }: RecordedRun) => [...new Set(of("cure").map(({ t }) => t))];

it("draws one length for the whole fleet, and another for another seed", async () => {
  const lengths = [];
  for (const seed of seedsFrom(1, 3)) {
    const run = await runWith([outage()], seed);
    expect(run.of("cure")).toHaveLength(7);
    expect(ends(run)).toHaveLength(1);
    lengths.push(ends(run)[0]! - 300);
  }
  expect(lengths.filter((length) => length >= 60 && length <= 300)).toHaveLength(3);
  expect(new Set(lengths).size).toBe(3);
});

it.each([
  ["`lasts` that is shorter", [outage({ lasts: "40s", with: { down: "3m" } })], 340],
  ["`down` that is shorter", [outage({ lasts: "10m", with: { down: "3m" } })], 480],
  ["the last of two that overlap", [outage({ with: { down: "3m" } }), outage({ at: "6m", with: { down: "3m" } })], 540],
])("ends with %s", async (_, faults, end) => {
  expect(ends(await runWith(faults))).toEqual([end]);
});

it("refuses an outage of no length", () => {
  expect(() => inputsFor({ faults: [outage({ with: { down: "0s..1m" } })] })).toThrow(/at least 1s/);
});

it("blinds the watchdog, whose alerts match an incident even on an idle agent, and whose remedies are lost", async () => {
  const { result, of } = await runWith([outage({ with: { down: "4m" } })], 1, "default");
  expect(result.incidents.map(({ outcome }) => outcome)).toContain("no-effect");
  expect(result.incidents.filter(({ diagnoses }) => diagnoses.length === 0)).toEqual([]);
  expect(of("control").filter(({ t }) => t > 300 && t < 540)).toEqual([]);
});

it("has an onset only where there is work, and counts no idle time as recovery", async () => {
  const seen = new Set<string>();
  for (const seed of seedsFrom(1, 12)) {
    const { result, of } = await runWith([outage({ with: { down: "5m" } })], seed);
    expect(result.tasks.lost).toBe(0);
    for (const { agent, onset_s, recover_s } of result.incidents) {
      const tasks = of("task", agent);
      const idle = of("span", agent).filter(({ kind }) => kind === "idle");
      const idleAt = (t: number) => idle.find(({ from, to }) => from <= t && t < to);
      if (idleAt(300) !== undefined) {
        const arrival = tasks.find(({ status, t }) => status === "assigned" && t > 300 && t < 600);
        seen.add(arrival ? "kept waiting" : "idle throughout");
        if (arrival) expect(onset_s).toBe(arrival.t);
        else expect(onset_s).toBeNull();
      }
      if (onset_s === null) continue;
      if (idleAt(630) !== undefined) seen.add("out of work");
      const recovery = onset_s + recover_s!;
      expect(recovery).toBeGreaterThan(599.99);
      expect(idle.filter(({ from, to }) => Math.min(to, recovery) - Math.max(from, 600) > 10)).toEqual([]);
    }
  }
  expect([...seen].sort()).toEqual(["idle throughout", "kept waiting", "out of work"]);
});
