// Sets each built-in scenario's `expect` to what `default` achieves in 99 of 100 runs that it handles, and on the
// default seed. A scenario that it misses on that seed gets no limits on time.
//   node scripts/write-expectations.mjs [--seeds 500] [PREFIX…]     (all scenarios, unless some are named by how they start)
import { readFileSync, writeFileSync } from "node:fs";
import { parseArgs } from "node:util";
import { parseDocument } from "yaml";
import { builtIns } from "../dist/config/built-ins.js";
import { loadInputs } from "../dist/config/inputs.js";
import { modeOf } from "../dist/faults/fault.js";
import { faults } from "../dist/faults/index.js";
import { formatDuration } from "../dist/text/format.js";
import { runOnce } from "../dist/run/run.js";

// Far from the seeds that figures are reported on.
const FIRST_SEED = 100_001;
/** What `run` uses without `--seed`. A user's first run must pass, even where it is one of the slow ones. */
const DEFAULT_SEED = 1;
const ROUND_TO_S = 30;
/** A 99th percentile of so few runs rests on a handful of them, and a live run adds jitter. */
const ROOM = 1.25;

const p99 = (values) => values.toSorted((a, b) => a - b)[Math.ceil(values.length * 0.99) - 1];
const roundedUp = (seconds) => Math.ceil(seconds / ROUND_TO_S) * ROUND_TO_S;
const withRoom = (seconds) => roundedUp(ROOM * roundedUp(seconds));

const { values, positionals: prefixes } = parseArgs({
  options: { seeds: { type: "string", default: "500" } },
  allowPositionals: true,
});
const seeds = Number(values.seeds);
if (!Number.isInteger(seeds) || seeds < 1) {
  console.error(`--seeds must be a whole number of 1 or more, not "${values.seeds}".`);
  process.exit(2);
}

for (const { name } of builtIns("scenario")) {
  if (prefixes.length > 0 && !prefixes.some((prefix) => name.startsWith(prefix))) continue;
  const inputs = loadInputs({ scenario: name });
  const untimed = inputs.scenario.faults.some((entry) => {
    const { undetectable, rare } = modeOf(faults[entry.fault], entry.with);
    return undetectable || rare;
  });
  const runs = [];
  for (let seed = FIRST_SEED; seed < FIRST_SEED + seeds; seed++) runs.push(await runOnce(inputs, seed));

  const first = await runOnce(inputs, DEFAULT_SEED);

  const struck = ({ incidents }) => incidents.filter(({ onset_s }) => onset_s !== null);
  const isHandled = (run) => struck(run).every(({ detect_s, recover_s }) => detect_s !== null && recover_s !== null);
  const harmed = isHandled(first) ? runs.filter((run) => struck(run).length > 0 && isHandled(run)) : [];
  const bound = (sample, figure) => Math.max(p99(sample.map(figure)), figure(first));
  const slowest = (time) => bound(harmed, (run) => Math.max(0, ...struck(run).map((one) => one[time])));
  const limit = (time) =>
    formatDuration(Math.min(inputs.scenario.horizon, withRoom(slowest(time)))).replaceAll(" ", "");
  const expect = {
    ...(harmed.length > 0 && !untimed && { detect_within: limit("detect_s"), recover_within: limit("recover_s") }),
    false_alarms: bound(runs, ({ false_alarms }) => false_alarms),
  };

  const path = new URL(`../scenarios/${name}.yaml`, import.meta.url);
  const file = parseDocument(readFileSync(path, "utf8"));
  const { trajectory } = file.toJS().expect ?? {};
  file.set("expect", { ...expect, ...(trajectory && { trajectory }) });
  writeFileSync(path, file.toString({ lineWidth: 0 }));
  console.log(name, expect);
}
