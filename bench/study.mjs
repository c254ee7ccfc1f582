// How fast studies are, and how their time and memory grow. Each figure is one whole command, start-up included.
//   node bench/study.mjs [--seeds N]     (300 unless given; the targets are for 300 seeds on 2 idle cores)
// `compare all` has the default seeds and may stop early, unless another number is given.
import { spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { availableParallelism, cpus, tmpdir } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { table } from "../dist/terminal/terminal.js";
import { PACKAGE_ROOT } from "../dist/package.js";
import { runBareHeap } from "./bare-heap.mjs";

const seeds = Number(parseArgs({ options: { seeds: { type: "string", default: "300" } } }).values.seeds);
const fewSeeds = Math.ceil(seeds / 3);
const folder = mkdtempSync(join(tmpdir(), "fleet-chaos-bench-"));
const memoryFile = join(folder, "peak-kB");
const REPORT_MEMORY = `data:text/javascript,${encodeURIComponent(`
  import { writeFileSync } from "node:fs";
  process.on("exit", () => writeFileSync(${JSON.stringify(memoryFile)}, String(process.resourceUsage().maxRSS)));
`)}`;

function time(...args) {
  const out = mkdtempSync(join(folder, "study-"));
  const main = join(PACKAGE_ROOT, "dist/cli/main.js");
  const started_ms = performance.now();
  const { status } = spawnSync(process.execPath, ["--import", REPORT_MEMORY, main, ...args.map(String), "--out", out], {
    stdio: ["ignore", "ignore", "inherit"],
  });
  const wall_s = (performance.now() - started_ms) / 1000;
  if (![0, 1, 4].includes(status)) throw new Error(`fleet-chaos ${args.join(" ")} ended with exit code ${status}`);
  const runs = readFileSync(join(out, "runs.jsonl"), "utf8").split("\n").length - 1;
  return { wall_s, runs, peak_MB: Number(readFileSync(memoryFile, "utf8")) / 1024 };
}

/** The median of several rounds, of which the first warm the compiler up. */
function bareEventsPerSecond() {
  const EVENTS = 3_000_000;
  const rates = Array.from({ length: 12 }, () => {
    const started_ms = performance.now();
    runBareHeap(EVENTS);
    return (1000 * EVENTS) / (performance.now() - started_ms);
  });
  return rates.slice(3).sort((a, b) => a - b)[4];
}

function fleetOf(agentsPerRole) {
  const roles = ["ceo", "cto", "cso", "backend", "frontend", "marketing", "devops"];
  const agents = Object.fromEntries(roles.map((role) => [role, { count: agentsPerRole }]));
  const file = join(folder, `fleet-${agentsPerRole}.yaml`);
  writeFileSync(file, JSON.stringify({ extends: "standard", agents }));
  return file;
}

try {
  const compareCore = (workers) =>
    time("compare", "core", "--baseline", "triage", "--candidate", "default", "--seeds", seeds, "--workers", workers);
  const measure = (count, ...args) => time("measure", "mcp-drop", "--seeds", count, "--workers", 2, ...args);
  const studies = {
    "compare core, 1 worker": compareCore(1),
    "compare core, 2 workers": compareCore(2),
    "a Python detector": measure(fewSeeds, "--watchdog", join(PACKAGE_ROOT, "examples/detectors/stall.yaml")),
    "measure mcp-drop": measure(seeds),
    "10x the seeds": measure(10 * seeds),
    "10x the duration": measure(seeds, "--set", "scenario.duration=10h"),
    "10x the agents": measure(seeds, "--fleet", fleetOf(10)),
  };
  const rateBefore = bareEventsPerSecond();
  const threshold = ["--set", "watchdog.params.quiet_limit=7m", ...(seeds === 300 ? [] : ["--seeds", seeds])];
  const all = (studies["compare all, one threshold"] = time("compare", "all", ...threshold, "--workers", 2));
  const allEvents = (all.wall_s * (rateBefore + bareEventsPerSecond())) / 2;
  console.log(`${availableParallelism()} cores of ${cpus()[0]?.model}, Node ${process.version}, ${seeds} seeds\n`);
  const rows = Object.entries(studies).map(([name, { wall_s, runs, peak_MB }]) => [
    name,
    String(runs),
    wall_s.toFixed(1),
    (runs / wall_s).toFixed(0),
    peak_MB.toFixed(0),
  ]);
  console.log(`${table(["study", "runs", "seconds", "runs/s", "peak MB"], rows)}\n`);

  const [one, two, , base, moreSeeds, longer, larger] = Object.values(studies);
  const atMost = (name, value, limit) => [
    name,
    value.toFixed(2),
    `at most ${limit}`,
    value <= limit ? "met" : "MISSED",
  ];
  const speedUp = one.wall_s / two.wall_s;
  const targets = [
    atMost("compare core on 2 workers, seconds", two.wall_s, 60),
    atMost("compare all, M heap events", allEvents / 1e6, 1500),
    ["2 workers against 1, speed", speedUp.toFixed(2), "at least 1.7", speedUp >= 1.7 ? "met" : "MISSED"],
    atMost("10x the seeds, time", moreSeeds.wall_s / base.wall_s, 12),
    atMost("10x the duration, time", longer.wall_s / base.wall_s, 12),
    atMost("10x the agents, time", larger.wall_s / base.wall_s, 12),
    atMost("10x the seeds, peak memory", moreSeeds.peak_MB / base.peak_MB, 1.5),
  ];
  console.log(table(["target", "measured", "wanted", ""], targets));
} finally {
  rmSync(folder, { recursive: true, force: true });
}
