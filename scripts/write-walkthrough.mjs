// Plays the walk-through in docs/replay.md, and writes its commands and their output there. Seeds shift when the fleet changes.
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { formatClock } from "../dist/text/format.js";
import { CONSOLE_BLOCK, GAP, PAGE, shellIn } from "./walkthrough.mjs";

const MEASURE = "fleet-chaos measure hunt.yaml --watchdog none --seeds 5000";
const folder = mkdtempSync(join(tmpdir(), "walkthrough-"));
const shell = shellIn(folder);

/** The command, and its output from the first line that matches `first` to the next that matches `last`. */
function shown(command, first, last = first) {
  const lines = shell(command).trimEnd().split("\n");
  const from = lines.findIndex((line) => first.test(line));
  const to = lines.findIndex((line, position) => position >= from && last.test(line));
  if (from < 0 || to < 0) throw new Error(`${command}\ndid not print ${first} and then ${last}:\n${lines.join("\n")}`);
  const kept = [...(from > 0 ? [GAP] : []), ...lines.slice(from, to + 1), ...(to < lines.length - 1 ? [GAP] : [])];
  return `$ ${command}\n${kept.join("\n")}\n`;
}

function play() {
  const found = shown(MEASURE, /^Trajectory expectations/, /fleet-chaos run/);
  const run = shown(`${/fleet-chaos run .*/.exec(found)[0]} --out found`, /^Verdict/);
  const { events } = JSON.parse(shell("fleet-chaos replay found --agent cto --json"));
  const listing = events.findLastIndex(({ truncated }) => truncated);
  const turn = events.slice(0, listing).findLast(({ event_type }) => event_type === "turn");
  const moment = formatClock(turn.t - turn.latency_ms / 1000 - 0.002);
  const forks = `fleet-chaos replay found --from ${moment} --forks 60`;
  return [
    found,
    run + shown(`fleet-chaos replay found --agent cto --from ${moment}`, /^cto in/, /the damage$/),
    shown(forks, /Estimate/, /^Broke/) +
      shown(`${forks} --set scenario.faults.0.with.lines=100000`, /Estimate/, /^Broke/),
    shown(`${MEASURE} --set fleet.defences.tripwires=true`, /^Trajectory expectations/, /never trips/),
    shown("fleet-chaos replay found --save-scenario regression.yaml", /^Saved/, /^Run it/),
  ];
}

try {
  const blocks = play();
  writeFileSync(
    PAGE,
    readFileSync(PAGE, "utf8").replace(CONSOLE_BLOCK, () => blocks.shift()),
  );
} finally {
  rmSync(folder, { recursive: true });
}
