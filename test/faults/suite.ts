import { describe, expect, it } from "vitest";
import { builtIns } from "../../src/config/built-ins.js";
import { loadInputs } from "../../src/config/inputs.js";
import { modeOf } from "../../src/faults/fault.js";
import { faults } from "../../src/faults/index.js";
import { type Action, ACTIONS } from "../../src/protocol/control.js";
import { runOnce } from "../../src/run/run.js";
import { recordRun, seedsFrom } from "../support/runs.js";

/** The built-in scenarios, each with the fault that it is about and the mode that it sets. */
export const cases = builtIns("scenario").flatMap(({ name }) => {
  const entry = loadInputs({ scenario: name }).scenario.faults.at(-1);
  if (entry === undefined) return [];
  const fault = faults[entry.fault]!;
  return { name, fault, mode: modeOf(fault, entry.with) };
});

/** Once the task or the process has gone, other actions would be refused without being tried. */
const LAST: Action[] = ["reassign", "restart"];

/**
 * Holds every fault and mode to what it declares. `remedySeeds` is for the tests that send actions of their own.
 * What `default` makes of a fault is a result, and is not tested here.
 * A fault that masks has no incident, so its scenario's other fault stands in, and `masking.test.ts` has the rest.
 */
export function faultSuite(seeds: number, remedySeeds: number, chosen = cases) {
  const enough = (total: number) => total - Math.ceil(total * 0.05);

  describe.each(chosen)("$name", ({ name, fault, mode }) => {
    const set = Object.entries(mode.rare ?? {}).map(([option, value]) => `scenario.faults.0.with.${option}=${value}`);

    async function under(watchdog: string) {
      const inputs = loadInputs({ scenario: name, watchdog, set });
      const runs = [];
      for (const seed of seedsFrom(1, seeds)) runs.push(await runOnce(inputs, seed));
      const struck = runs.flatMap(({ seed, incidents }) =>
        incidents.filter(({ onset_s }) => onset_s !== null).map((incident) => ({ seed, ...incident })),
      );
      expect(struck.length).toBeGreaterThan(0);
      return struck;
    }

    /** Sends the actions 10 s after each onset, and gives each struck incident with what came of them. */
    async function answeredWith(actions: Action[]) {
      const inputs = loadInputs({ scenario: name, watchdog: "none", set });
      const struck = [];
      for (const seed of seedsFrom(1, remedySeeds)) {
        const { result, of } = await recordRun(inputs, seed, (event, { control }) => {
          if (event.type === "onset") for (const action of actions) control(event.agent, { action }, 10);
        });
        for (const incident of result.incidents.filter(({ onset_s }) => onset_s !== null)) {
          const answers = of("remedy", incident.agent);
          const applied = answers.every((remedy) => remedy.result === "applied");
          struck.push({
            seed,
            ...incident,
            answers: answers.length,
            applied,
            cured: of("cure", incident.agent).length > 0,
          });
        }
      }
      expect(struck.length).toBeGreaterThan(0);
      return struck;
    }

    it(`under none has an onset, and ${mode.endsByItself ? "ends by itself" : "stays open"}`, async () => {
      const struck = await under("none");
      expect(new Set(struck.map(({ seed }) => seed)).size).toBeGreaterThanOrEqual(enough(seeds));
      const expected = mode.endsByItself ? "itself" : null;
      expect(struck.filter(({ recovered_by }) => recovered_by !== expected)).toEqual([]);
    });

    it("is recovered by oracle", async () => {
      const struck = await under("oracle");
      const healer = mode.endsByItself && mode.cures.length === 0 ? "itself" : "watchdog";
      expect(struck.filter(({ recovered_by }) => recovered_by !== healer)).toEqual([]);
      // A cure for one agent can end another's share in the same cause before the next tick.
      const lasting = struck.filter(({ recover_s }) => recover_s! > 10);
      expect(lasting.filter(({ detect_s, diagnosed }) => detect_s! > 10 || !diagnosed)).toEqual([]);
    });

    if (mode.undetectable) {
      it("is missed by default, since telemetry cannot show it", async () => {
        const struck = await under("default");
        const handled = struck.filter(({ detect_s, outcome }) => detect_s !== null && outcome === "recovered");
        expect(handled.length).toBeLessThanOrEqual(struck.length - enough(struck.length));
      });
    }

    it.each(mode.cures.map((actions) => ({ actions })))("is cured by $actions", async ({ actions }) => {
      const treated = (await answeredWith(actions)).filter(({ applied }) => applied);
      expect(treated.length).toBeGreaterThan(0);
      expect(treated.filter(({ cured }) => !cured)).toEqual([]);
      const recovered = treated.filter(({ recovered_by }) => recovered_by === "watchdog");
      expect(recovered.length).toBeGreaterThanOrEqual(Math.floor(treated.length * 0.95));
    });

    if (mode.endsByItself || fault.masks) return;

    it("ends by itself when `lasts` is over", async () => {
      const inputs = loadInputs({
        scenario: name,
        watchdog: "none",
        set: [...set, "scenario.faults.0.lasts=8m", "scenario.horizon=8h"],
      });
      const { result, of } = await recordRun(inputs, 1);
      expect(of("cure")).toHaveLength(of("injection").length);
      for (const { t, by, incident } of of("cure")) {
        expect(by).toBe("itself");
        expect(t).toBeCloseTo(result.incidents[incident]!.injected_s! + 480, 0);
      }
      // Only `reopen_tasks` brings back what was closed undone.
      const open = result.incidents.filter(({ outcome }) => outcome === "open");
      if (result.tasks.lost === 0) expect(open).toEqual([]);
      expect(of("cure").length).toBeGreaterThan(0);
    });

    it("is cured by the person whom page_human calls", async () => {
      const recovered = (await answeredWith(["page_human"])).filter(({ outcome }) => outcome === "recovered");
      expect(recovered.length).toBeGreaterThan(0);
      expect(recovered.filter(({ recovered_by, recover_s }) => recovered_by !== "human" || recover_s! < 60)).toEqual(
        [],
      );
    });

    it("stays open after every other action, one after another", async () => {
      const helpful = [...mode.cures.map(([first]) => first), ...(mode.uncertainCures ?? []), "page_human"];
      const others = [...ACTIONS.filter((action) => !LAST.includes(action)), ...LAST].filter(
        (action) => !helpful.includes(action),
      );
      const struck = await answeredWith(others);
      expect(struck.filter(({ answers }) => answers !== others.length)).toEqual([]);
      expect(struck.filter(({ outcome, cured }) => outcome !== "open" || cured)).toEqual([]);
    });
  });
}
