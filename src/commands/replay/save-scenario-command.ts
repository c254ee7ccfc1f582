import { builtInNames } from "../../config/files/open.js";
import { isLive } from "../../protocol/record.js";
import { formatShellCommand } from "../../text/shell.js";
import { loadWatchdog, type LocatedWatchdog, locateDetectors } from "./locate-detectors.js";
import { type Recording } from "./recording.js";
import { checkSavable, saveScenario } from "./check-and-write-scenario.js";
import { behaveAlike } from "../../run/start-watchdogs.js";
import { printJsonWithHeader } from "../../terminal/print.js";
import { sanitize } from "../../terminal/terminal.js";

export async function save(
  recording: Recording,
  file: string,
  named: LocatedWatchdog[],
  json: boolean | undefined,
  signal: AbortSignal,
): Promise<void> {
  checkSavable(recording);
  const { header, result } = recording;
  const live = isLive(header.engine);
  await saveScenario(
    recording,
    file,
    live ? undefined : locateDetectors(header.watchdog, recording.path, named),
    signal,
  );

  const { name, kind } = header.watchdog;
  const builtIn = builtInNames("watchdog").includes(name) && behaveAlike(header.watchdog, loadWatchdog(name).watchdog);
  const engine = kind === "external" ? [] : ["--engine", "embedded"];
  const watchdog = builtIn && name === "default" ? [] : ["--watchdog", builtIn ? name : "WATCHDOG"];
  const command = formatShellCommand([
    "fleet-chaos",
    "run",
    /^[./]/.test(file) ? file : `./${file}`,
    ...engine,
    ...watchdog,
  ]);
  if (json) {
    return printJsonWithHeader("saved-scenario", {
      scenario: result.scenario,
      seed: result.seed,
      file,
      checked: !live,
      command,
    });
  }
  const lines = [
    live
      ? `Saved ${file}. It gives the same work and faults, but the run was live, so its course may differ.`
      : `Saved ${file}, and checked that it gives the same incidents and verdict (${result.verdict}).`,
    `Run it with: ${command}`,
    ...(builtIn
      ? []
      : [`A scenario holds no watchdog. WATCHDOG is the run's own, ${name}, with any --set that it had.`]),
  ];
  console.log(lines.map(sanitize).join("\n"));
}
