import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { loadInputs } from "../../src/config/inputs.js";
import { run } from "../../src/index.js";
import { telemetrySchemas } from "../../src/protocol/telemetry.js";
import { embeddedEngine } from "../../src/run/engine.js";
import { runOnce } from "../../src/run/run.js";
import { Scorer } from "../../src/score/scorer.js";
import { inputsFor, recordRun, scratchFolder } from "../support/runs.js";

async function storedRecord(scenario: string, seed: number) {
  const out = scratchFolder();
  const result = await run(scenario, { seed, out });
  return { out, result, lines: readFileSync(join(out, "record.jsonl"), "utf8").trimEnd().split("\n") };
}

describe("an embedded run", () => {
  it.each(["ack-wait-cascade", "pvc-rollout-deadlock", "context-bloat"])(
    "of %s repeats byte for byte",
    async (name) => {
      const [first, second] = [await storedRecord(name, 3), await storedRecord(name, 3)];
      const differs = first.lines.findIndex((line, index) => line !== second.lines[index]);
      expect(second.lines[differs], `line ${differs + 1}`).toBe(first.lines[differs]);
      expect(second.lines).toHaveLength(first.lines.length);
    },
  );

  it("is another run under another seed", async () => {
    const [first, second] = [await run("mcp-drop", { seed: 1 }), await run("mcp-drop", { seed: 2 })];
    expect(first.incidents[0]!.onset_s).not.toBe(second.incidents[0]!.onset_s);
    expect(first.cost_usd).not.toBe(second.cost_usd);
  });

  it("stores a record that scores to its result", async () => {
    const { lines, result, out } = await storedRecord("stale-git", 4);
    const [header, ...events] = lines.map((line) => JSON.parse(line));
    const scorer = new Scorer(header);
    for (const event of events) scorer.add(event);
    expect(scorer.result()).toEqual(result);
    expect(JSON.parse(readFileSync(join(out, "result.json"), "utf8"))).toEqual(result);
    expect(lines[0]).not.toContain(process.cwd());
    await expect(run("stale-git", { out })).rejects.toThrow(/already holds a run/);
  });

  it("gives two watchdogs the same tasks and the same fault", async () => {
    const under = (watchdog: string) => recordRun(loadInputs({ scenario: "reasoning-loop", watchdog }), 5);
    const [none, oracle] = [await under("none"), await under("oracle")];
    const orders = ({ of }: typeof none) =>
      [
        ...new Set(
          of("task")
            .filter(({ t }) => t < 3600)
            .map((task) => `${task.task_id} ${task.assigned_at} ${task.sla_deadline}`),
        ),
      ].sort();
    expect(orders(oracle)).toEqual(orders(none));
    expect(oracle.of("injection")).toEqual(none.of("injection"));
    expect(oracle.result.useful_work).toBeGreaterThan(none.result.useful_work);
  });

  it("sends the broker nothing of the truth", async () => {
    const inputs = loadInputs({ scenario: "stale-git", watchdog: "none" });
    const engine = embeddedEngine(inputs.fleet);
    const carried: { type: string }[] = [];
    engine.broker.bus.onTelemetry((event) => carried.push(event));
    await runOnce(inputs, 987_654_321, { engine });
    expect(carried.filter(({ type }) => !(type in telemetrySchemas))).toEqual([]);
    expect(JSON.stringify(carried)).not.toMatch(/stale|987654321|inject|onset/i);
  });

  it("goes on past its duration only while an open incident is within its horizon", async () => {
    const scenario = { duration: "10m5s", horizon: "20m", faults: [{ fault: "reasoning-loop", agent: "all" }] };
    const open = (await recordRun(inputsFor(scenario), 1)).result;
    const lastOnset = Math.max(...open.incidents.map(({ onset_s }) => onset_s ?? 0));
    expect(open.simulated_s).toBe(Math.ceil((lastOnset + 1200) / 10) * 10);
    expect((await recordRun(inputsFor({ duration: "10m5s" }), 1)).result.simulated_s).toBe(605);
  });

  it("waits for an onset that comes after its duration, which is not the same as none", async () => {
    const faultList = [{ fault: "stale-git", agent: "all", at: "9m50s" }];
    const { result } = await recordRun(inputsFor({ duration: "10m", faults: faultList }), 1);
    expect(result.incidents.some(({ onset_s }) => onset_s! > 700)).toBe(true);
    expect(result.incidents.map(({ outcome }) => outcome)).not.toContain("no-effect");
  });

  it("credits the watchdog with a cure that the broker is slow to confirm", async () => {
    const inputs = loadInputs({ scenario: "ack-wait-cascade" });
    const engine = embeddedEngine(inputs.fleet);
    const { inboxes } = engine.broker;
    const update = inboxes.update.bind(inboxes);
    inboxes.update = (...args) => void engine.scheduler.after(20, () => update(...args));
    const { incidents } = await runOnce(inputs, 1, { engine });
    expect(new Set(incidents.map(({ recovered_by }) => recovered_by))).toEqual(new Set(["watchdog"]));
  });

  it("injects nothing into a fleet that is not working", async () => {
    const inputs = loadInputs({ scenario: "mcp-drop" });
    const engine = embeddedEngine(inputs.fleet);
    engine.broker.inboxes.send = () => undefined;
    await expect(runOnce(inputs, 1, { engine })).rejects.toThrow(/not working.*gets none of its tasks/);
  });

  it("takes a fleet for working whose defence holds a task back as the run opens", async () => {
    const set = ["fleet.defences.skip_finished_tasks={time: 10m}", "scenario.duration=1m"];
    expect((await run("healthy", { set })).verdict).toBe("pass");
  });
});

it.each([
  [{ wachdog: "none" }, /did you mean "watchdog"/],
  [{ seed: 2 ** 40 }, /whole number from 0 to/],
])("refuses the library's options %j", async (options, why) => {
  await expect(run("healthy", options)).rejects.toThrow(why);
});

describe("a scenario", () => {
  it("chains a fault to another's onset, on the same agent", async () => {
    const faultList = [
      { id: "stale", fault: "stale-git", at: "2m..10m" },
      { fault: "pod-crash", after: { fault: "stale", plus: "2m" }, agent: "same", with: { mode: "frozen" } },
    ];
    const [first, second] = (await recordRun(inputsFor({ faults: faultList }), 1)).result.incidents;
    expect(second!.agent).toBe(first!.agent);
    expect(second!.injected_s).toBeCloseTo(first!.onset_s! + 120, 2);
  });

  it("is inconclusive when a fault's opportunity never comes", async () => {
    const entry = { fault: "permission-denied", with: { tool: "Bash(cobol)" } };
    const { result } = await recordRun(inputsFor({ faults: [entry], expect: { detect_within: "5m" } }), 1);
    expect(result).toMatchObject({ verdict: "inconclusive", incidents: [{ outcome: "not-injected" }] });
  });
});
