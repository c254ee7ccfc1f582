import { join } from "node:path";
import { loadInputs } from "../../config/inputs.js";
import { InputError } from "../../protocol/errors.js";
import { asJson } from "../../protocol/json.js";
import { quote } from "../../protocol/values.js";
import { tryReport } from "../../report/try.js";
import { checkFolderIsFree, createRunFolder, RESULT_FILE } from "../../run/folder.js";
import { writeWhole } from "../../run/whole-file.js";
import { findFiles } from "../../transcripts/files.js";
import { scanFiles } from "../../transcripts/scan.js";
import type { WatchdogInputs } from "../../transcripts/watcher.js";
import { EXIT } from "../perform.js";
import { printJson } from "../print.js";
import { colors, plain } from "../terminal.js";
import type { ScanFlags } from "../transcripts/flags.js";
import { readingProgress } from "../transcripts/reading.js";
import { describeScan } from "../transcripts/scan-text.js";

export async function scan(paths: string[], flags: ScanFlags, signal: AbortSignal): Promise<number> {
  const watchdog = loadWatchdog(flags.watchdog, flags.set);
  const baseline = flags.baseline === undefined ? undefined : loadWatchdog(flags.baseline);
  checkFolderIsFree(flags.out);
  const files = findFiles(paths);
  const { onProgress, close } = readingProgress(files);
  const options = { paths, watchdog, baseline, contextWindow: flags.contextWindow, signal, onProgress };
  const result = await scanFiles(files, options).finally(close);

  const folder = createRunFolder("scan", flags.out);
  writeWhole(join(folder, RESULT_FILE), asJson(result));
  if (flags.json) printJson(result);
  else console.log(describeScan(result));
  const page = await tryReport(folder, signal);
  const report = page === undefined ? "" : ` Report: ${page}`;
  if (!flags.json) console.log(colors.dim(plain(`Saved in ${folder}.${report}`)));
  return EXIT.pass;
}

function loadWatchdog(watchdog: string | undefined, set: string[] = []): WatchdogInputs {
  const stray = set.find((flag) => /^\s*(scenario|fleet)\./i.test(flag));
  if (stray !== undefined) {
    throw new InputError(`--set ${quote(stray)}: a scan has no scenario or fleet. Start the path with watchdog.`);
  }
  const inputs = loadInputs({ scenario: "healthy", watchdog, set });
  if (inputs.watchdog.kind === "detectors") return inputs;
  const needs = inputs.watchdog.kind === "oracle" ? "the truth of a simulated run" : "a live run";
  throw new InputError(`${inputs.watchdog.kind} needs ${needs}. Scan with rules, a module or a command.`);
}
