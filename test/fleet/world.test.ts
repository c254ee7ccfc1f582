import fc from "fast-check";
import { expect, it } from "vitest";
import { loadInputs } from "../../src/config/inputs.js";
import { World } from "../../src/fleet/world.js";
import { embeddedEngine } from "../../src/run/engine.js";

it("writes a moment as Date does, to the second, whichever it wrote before", () => {
  const { fleet } = loadInputs({ scenario: "healthy" });
  const epoch_s = Date.UTC(2026, 11, 31, 23, 58, 17) / 1000;
  const world = new World(fleet, 1, { ...embeddedEngine(fleet), epoch_s }, () => undefined);
  fc.assert(
    fc.property(fc.integer({ min: -150_000, max: 300_000 }), (t_ms) => {
      expect(world.iso(t_ms / 1000)).toBe(new Date(epoch_s * 1000 + t_ms).toISOString().replace(/\d+Z/, "000Z"));
    }),
    { seed: 1, numRuns: 500 },
  );
});
