// False episodes per active agent-day, on real history beside the healthy fleet, as the table in docs/results.md.
//   node bench/false-episodes.mjs RECORDED-SCENARIO [--seeds N]
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { findBlindRules } from "../dist/commands/scan/blind-rules.js";
import { loadInputs } from "../dist/config/inputs.js";
import { run } from "../dist/index.js";
import { HEARTBEAT_EVERY_S } from "../dist/protocol/telemetry.js";
import { runOnce } from "../dist/run/run.js";
import { inferRate } from "../dist/score/statistics/counts.js";
import { AlertTracker } from "../dist/watchdog/alerts.js";

const DAY_S = 86_400;
const example = (name) => fileURLToPath(new URL(`../examples/detectors/${name}.yaml`, import.meta.url));
const WATCHDOGS = ["default", "triage", ...["gemini-cli", "openhands", "crush"].map(example)];

const { values, positionals } = parseArgs({
  options: { seeds: { type: "string", default: "40" } },
  allowPositionals: true,
});
if (positionals.length !== 1) {
  console.error("Name one recorded scenario, which labels the incidents of your history.");
  process.exit(2);
}

/** As on history: with only the rules that a transcript can feed, and with no remedy. */
async function simulated(watchdog) {
  const inputs = loadInputs({ scenario: "healthy", watchdog, set: ["scenario.duration=8h"] });
  for (const name of findBlindRules(inputs.watchdog, new Set())) Reflect.deleteProperty(inputs.watchdog.rules, name);
  for (const steps of Object.values(inputs.watchdog.runbook)) steps.length = 0;
  const tallies = [];
  for (let seed = 1; seed <= Number(values.seeds); seed++) {
    const [alerts, tally] = [new AlertTracker(), { amount: 0, base: 0 }];
    function onEvent(event) {
      if (event.type === "heartbeat" && event.status === "active") tally.base += HEARTBEAT_EVERY_S / DAY_S;
      if (event.type === "alarm" && alerts.add(event.t, event)?.episode.alerts === 1) tally.amount++;
    }
    await runOnce(inputs, seed, { observers: [{ onEvent }] });
    tallies.push(tally);
  }
  return tallies;
}

/** The episodes are taken to be independent, so each is a tally of its own. */
async function real(watchdog) {
  const { false_alarms, healthy_agent_s } = await run(positionals[0], { watchdog });
  const parts = Math.max(2, false_alarms);
  const amount = false_alarms / parts;
  return Array.from({ length: parts }, () => ({ amount, base: healthy_agent_s / DAY_S / parts }));
}

function cell(tallies) {
  const { value, bound } = inferRate(tallies);
  const [rate, low, high] = [value, bound(0.025), bound(0.975)].map((figure) => Number(figure.toPrecision(2)));
  return `${rate} (${low} to ${high})`;
}

console.log("| Watchdog | Real | Simulated |\n|---|---|---|");
for (const watchdog of WATCHDOGS) {
  const name = watchdog.replace(/^.*\/|\.yaml$/g, "");
  console.log(`| \`${name}\` | ${cell(await real(watchdog))} | ${cell(await simulated(watchdog))} |`);
}
