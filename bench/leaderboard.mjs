// The built-in watchdogs on every built-in scenario, as the tables in docs/results.md.
//   node bench/leaderboard.mjs [--seeds N]
import { parseArgs } from "node:util";
import { builtIns } from "../dist/config/built-ins.js";
import { tagsOfScenario } from "../dist/config/scenario/tags.js";
import { measure } from "../dist/index.js";
import { formatAmount, formatEstimate } from "../dist/study/format.js";

const seeds = Number(parseArgs({ options: { seeds: { type: "string", default: "100" } } }).values.seeds);
/** False alarms are rare, so they take more seeds. */
const HEALTHY_SEEDS = 10 * seeds;
const WATCHDOGS = ["default", "triage", "oracle", "none"];

const row = (cells) => `| ${cells.join(" | ")} |`;
const table = (head, rows) => [row(head), `|${"---|".repeat(head.length)}`, ...rows.map(row)].join("\n");
const percent = ({ value }) => `${Math.round(100 * value)}%`;
const timeAndShare = (time, share) =>
  time.value === null ? "-" : `${formatAmount(time.value, "seconds")} (${percent(share)})`;
const detection = ({ mttd_s, detected_share }) => timeAndShare(mttd_s, detected_share);
const recovery = ({ mttr_s, recovered_share }) => timeAndShare(mttr_s, recovered_share);

const scenarios = builtIns("scenario").flatMap(({ name }) => (name.startsWith("healthy") ? [] : name));
const faulty = [];
const healthy = [];
for (const watchdog of WATCHDOGS) {
  faulty.push((await measure(scenarios, { watchdog, seeds })).scenarios);
  healthy.push((await measure("healthy", { watchdog, seeds: HEALTHY_SEEDS })).scenarios[0]);
}

const [ours, triage, oracle, none] = faulty;
const rows = ours.map((one, position) => [
  `\`${one.scenario}\``,
  detection(one),
  one.diagnosed_share.value === null ? "-" : percent(one.diagnosed_share),
  recovery(one),
  detection(triage[position]),
  ...[triage, oracle, none].map((all) => recovery(all[position])),
]);
const head = ["`default` MTTD", "Diagnosed", "`default` MTTR", "`triage` MTTD", "`triage` MTTR", "`oracle` MTTR"];
for (const hard of [false, true]) {
  const chosen = rows.filter((_, position) => tagsOfScenario(scenarios[position]).includes("hard") === hard);
  console.log(`${table(["Scenario", ...head, "`none` MTTR"], chosen)}\n`);
}
console.log(
  table(
    ["On `healthy`", "False alarms per agent-day", "Useful work"],
    healthy.map(({ false_alarms_per_agent_day, useful_work }, position) => [
      `\`${WATCHDOGS[position]}\``,
      formatEstimate(false_alarms_per_agent_day, "per agent-day"),
      formatEstimate(useful_work, "share"),
    ]),
  ),
);
