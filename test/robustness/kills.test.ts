import { expect, it } from "vitest";
import { runTrials } from "./kills.js";

// With seed 1, one dies as it writes a note, and the other is asked to stop as it writes a file.
const SAMPLE = [
  { command: "init", victim: "itself", number: 4 },
  { command: "init", victim: "itself", number: 6 },
] as const;

it.runIf(process.platform === "linux")(
  "a few of the random kills leave whole files, and the rest to `clean`",
  async () => {
    const outcomes = await runTrials([...SAMPLE], "1");
    expect(outcomes.flatMap(({ failure }) => failure ?? [])).toEqual([]);
    expect(outcomes).toMatchObject([
      { ending: "died", leftBehind: true },
      { ending: "finished", leftBehind: false },
    ]);
  },
);
