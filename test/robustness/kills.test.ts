import { expect, it } from "vitest";
import { runTrials } from "./kills.js";

/** With it, one dies beside a draft, one half-way through a note, and one is asked to stop as it writes. */
const SEED = "3";

it.runIf(process.platform === "linux")("a few kills leave whole files, and the rest to `clean`", async () => {
  const trials = [1, 2, 3].map((number) => ({ command: "init", victim: "itself" as const, number }));
  const outcomes = await runTrials(trials, SEED);
  expect(outcomes.flatMap(({ failure }) => failure ?? [])).toEqual([]);
  expect(outcomes).toMatchObject([
    { ending: "died", leftBehind: true },
    { ending: "died", leftBehind: true },
    { ending: "finished", leftBehind: false },
  ]);
});
