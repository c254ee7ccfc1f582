import { randomInt } from "node:crypto";

/** A new seed at every `make verify`, so that the long checks keep trying new cases. It prints how to get it again. */
export function freshSeed(check: string) {
  const seed = Number(process.env.VERIFY_SEED || randomInt(1, 1e9));
  console.log(`${check} runs on seed ${seed}. To repeat it: VERIFY_SEED=${seed} make verify ARGS=${check}`);
  return seed;
}
