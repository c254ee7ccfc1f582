import { expect, it } from "vitest";
import { loadInputs } from "../../src/config/inputs.js";
import type { Telemetry } from "../../src/protocol/telemetry.js";
import { inputsFor, recordRun } from "../support/runs.js";

/** The times at which cto's heartbeats of the 10th to the 15th minute reach the watchdog, against when they were sent. */
async function delays(options: object) {
  const gap = { fault: "telemetry-gap", agent: "cto", at: "10m", lasts: "5m", with: options };
  const arrived: { event: Telemetry; at: number }[] = [];
  let listening = false;
  const run = await recordRun(inputsFor({ duration: "30m", faults: [gap] }), 1, (_, { engine }) => {
    if (!listening) engine.broker.bus.onTelemetry((event) => arrived.push({ event, at: engine.scheduler.now }));
    listening = true;
  });
  const of = (agent: string) =>
    arrived.flatMap(({ event: { type, t, ...rest }, at }) =>
      type === "heartbeat" && rest.agent === agent && t > 600 && t < 900 ? Math.round(at - t) : [],
    );
  expect(run.result.incidents).toEqual([]);
  expect(run.of("interference").map(({ t, active }) => [t, active])).toEqual([
    [600, true],
    [900, false],
  ]);
  expect(run.of("heartbeat", "cto").filter(({ t }) => t > 600 && t < 900)).toHaveLength(30);
  expect(of("ceo")).toEqual(Array(30).fill(0));
  return of("cto");
}

it("loses, delays or doubles one agent's telemetry for as long as it lasts, with no incident", async () => {
  expect(await delays({ mode: "lost" })).toEqual([]);
  expect(await delays({ mode: "late", delay: "90s" })).toEqual(Array(30).fill(90));
  expect(await delays({ mode: "doubled" })).toEqual(Array(60).fill(0));
  expect((await delays({ mode: "lost", share: "50%" })).length).toBeCloseTo(15, -1);
});

it.each(["telemetry-gap", "telemetry-gap-watchdog-down"])(
  "%s hides a loop for as long as it lasts",
  async (scenario) => {
    const namedAfter_s = async (name: string) => {
      const { of } = await recordRun(loadInputs({ scenario: name }), 1);
      return (of("alarm").find(({ diagnosis }) => diagnosis === "tool-loop")?.t ?? Infinity) - of("onset")[0]!.t;
    };
    expect(await namedAfter_s("tool-loop")).toBeLessThan(300);
    expect(await namedAfter_s(scenario)).toBeGreaterThanOrEqual(600);
  },
);
