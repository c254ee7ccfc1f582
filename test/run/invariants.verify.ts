import { readdirSync } from "node:fs";
import { expect, it } from "vitest";
import { loadInputs } from "../../src/config/inputs.js";
import { runOnce } from "../../src/run/run.js";
import { freshSeed } from "../support/fresh-seed.js";
import { seedsFrom } from "../support/runs.js";
import { invariants } from "./invariants.js";

const seed = freshSeed("test/run/invariants");
const scenarios = readdirSync("scenarios").flatMap((file) => /^(.*)\.yaml$/.exec(file)?.[1] ?? []);

invariants(3000, seed);

it.each(scenarios)("breaks no invariant in %s", async (scenario) => {
  for (const watchdog of ["none", "default", "triage"]) {
    const inputs = loadInputs({ scenario, watchdog });
    for (const each of seedsFrom(seed, 10)) await expect(runOnce(inputs, each)).resolves.toMatchObject({ seed: each });
  }
});
