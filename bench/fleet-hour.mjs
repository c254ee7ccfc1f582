// What one embedded fleet-hour costs, in events of a bare binary heap timed in the same process.
import { loadInputs } from "../dist/config/inputs.js";
import { runOnce } from "../dist/run/run.js";
import { runBareHeap, TIMERS } from "./bare-heap.mjs";

const BUDGET_EVENTS = 216_000;
const ROUNDS = 15;
const SEEDS_A_ROUND = 20;

async function time_ms(action) {
  const start = performance.now();
  await action();
  return performance.now() - start;
}

const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

const inputs = loadInputs({ scenario: "healthy", watchdog: "default" });
let seed = 0;
const fleetRound = async () => {
  for (let run = 0; run < SEEDS_A_ROUND; run++) await runOnce(inputs, ++seed);
};
const heapRound = () => runBareHeap(BUDGET_EVENTS * SEEDS_A_ROUND);

const rounds = [];
for (let round = -3; round < ROUNDS; round++) {
  // In turns, so that both meet the same machine. The first three warm the compiler up.
  const times = {
    heap: (await time_ms(heapRound)) / SEEDS_A_ROUND,
    fleet: (await time_ms(fleetRound)) / SEEDS_A_ROUND,
  };
  if (round >= 0) rounds.push(times);
}
const heap_ms = median(rounds.map(({ heap }) => heap));
const fleet_ms = median(rounds.map(({ fleet }) => fleet));
const events = Math.round((BUDGET_EVENTS * fleet_ms) / heap_ms);
const within = events <= BUDGET_EVENTS;
console.log(
  `${BUDGET_EVENTS.toLocaleString("en")} events of a bare heap with ${TIMERS} timers: ${heap_ms.toFixed(1)} ms`,
);
console.log(`One fleet-hour with default, record not stored: ${fleet_ms.toFixed(1)} ms`);
console.log(`That is ${events.toLocaleString("en")} heap events, ${within ? "within" : "OVER"} the budget.`);
process.exitCode = within ? 0 : 1;
