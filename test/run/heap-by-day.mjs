// Run with --expose-gc and a scenario's path. Prints the live heap in MB at the end of each simulated day.
import { loadInputs } from "../../dist/config/inputs.js";
import { runOnce } from "../../dist/run/run.js";

const DAY_S = 86_400;
const heaps = [];

function onTick(t) {
  if (t % DAY_S !== 0) return;
  globalThis.gc();
  heaps.push(process.memoryUsage().heapUsed / 1e6);
}

await runOnce(loadInputs({ scenario: process.argv[2] }), 1, { observers: [{ onTick }] });
console.log(JSON.stringify(heaps));
