import { expect, it } from "vitest";
import { MAIN_VALUES, OTHER_FLEET, recover } from "./recovery.js";

const FINER_VALUES = [
  ...["latency.sigma", "latency_correlation", "pace_sigma", "fails_again"].map((key) => `model.${key}`),
  ...["model.latency", "model.output_tokens", "context.growth", "tools.Bash.time"].map((spread) => `${spread}.p99`),
  ...["Bash", "Read", "Edit"].map((tool) => `tools.${tool}.fails`),
  ...["Grep", "Write", "Task"].flatMap((tool) =>
    ["weight", "time.median", "time.sigma"].map((key) => `tools.${tool}.${key}`),
  ),
];
/** A tail holds a few draws in a hundred, and its three values trade off against each other: p99 stands for them. */
const TAILS = ["model.latency", "model.output_tokens", "context.growth"].flatMap((spread) =>
  ["share", "median", "sigma"].map((key) => `${spread}.tail.${key}`),
);

it.each([
  ["the standard fleet", []],
  ["another fleet", OTHER_FLEET],
])("recovers %s from 100 hours of its steps", async (name, set) => {
  const ratioOf = await recover(100, set);
  const errors = (paths: string[]) =>
    paths.map((path) => `${path} ${(100 * (ratioOf(path) - 1)).toFixed(1)}%`).join("\n");
  console.log(`${name}\n${errors([...MAIN_VALUES, ...FINER_VALUES, ...TAILS])}`);
  for (const path of [...MAIN_VALUES, ...FINER_VALUES])
    expect.soft(Math.abs(ratioOf(path) - 1), path).toBeLessThan(0.1);
});
