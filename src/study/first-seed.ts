import { randomInt } from "node:crypto";
import { InputError } from "../protocol/errors.js";
import { resolveLatest } from "../storage/results-folder.js";
import type { StudyOptions } from "./run-study.js";
import { readManifest, type Shard } from "./store/manifest.js";

/** Far above the seeds that people type, and far enough below the largest to leave room for any study. */
const DRAWN_FROM = 1_000_000;
const DRAWN_BELOW = 1_000_000_000;

/** Draws the first seed if it is `random`. A study that goes on in its folder keeps the one that it began with. */
export function firstSeedOf({ firstSeed, out, shard }: StudyOptions & { shard?: Shard }): number | undefined {
  if (firstSeed !== "random") return firstSeed;
  if (shard !== undefined) {
    throw new InputError(
      "With --first-seed random, each shard would draw other seeds. Draw one number before the shards start, " +
        "and give it to every shard as --first-seed",
    );
  }
  const begun = out === undefined ? undefined : readManifest(resolveLatest(out));
  return begun?.plan.first_seed ?? randomInt(DRAWN_FROM, DRAWN_BELOW);
}
