// Checks the flags of --save-scenario before the scan, which may take minutes.
import { statSync } from "node:fs";
import { InputError } from "../../../protocol/errors.js";
import { pathExists } from "../../../storage/atomic-write.js";
import type { HistoryFile } from "../../../telemetry/sources/files.js";
import { quote } from "../../../text/format.js";
import { expandHome } from "../../../text/home-path.js";
import { timestamp } from "../../../text/value-codecs.js";
import { toSeconds } from "../episodes.js";
import type { ScanFlags } from "../flags.js";
import type { TimeSpan } from "./time-window.js";

const YAML = /(?<=[^/\\])\.ya?ml$/i;

export interface Destination {
  scenarioFile: string;
  historyFile: string;
  span: TimeSpan;
}

export const takenError = (path: string): InputError =>
  new InputError(`${path} exists already. Give --save-scenario another file.`);

/** Undefined if nothing is to be saved. */
export function checkSaveFlags(flags: ScanFlags, files: readonly HistoryFile[]): Destination | undefined {
  const { saveScenario } = flags;
  if (saveScenario === undefined) {
    if ((flags.from ?? flags.until) === undefined) return undefined;
    throw new InputError("--from and --until choose what is saved. Give --save-scenario FILE too.");
  }
  const [from, to] = [readTime("--from", flags.from) ?? -Infinity, readTime("--until", flags.until) ?? Infinity];
  if (from >= to) throw new InputError("--until must be later than --from.");
  if (!YAML.test(saveScenario))
    throw new InputError(`--save-scenario ${quote(saveScenario)}: name a YAML file, such as incidents/stall.yaml.`);
  const pipe = files.find(({ path }) => !statSync(path).isFile());
  if (pipe !== undefined)
    throw new InputError(`--save-scenario reads ${pipe.path} more than once. Write it to a file, and scan that.`);
  const scenarioFile = expandHome(saveScenario);
  const historyFile = scenarioFile.replace(YAML, ".history.jsonl");
  const taken = [scenarioFile, historyFile].find(pathExists);
  if (taken !== undefined) throw takenError(taken);
  return { scenarioFile, historyFile, span: { from, to } };
}

function readTime(flag: string, text: string | undefined): number | undefined {
  if (text === undefined) return undefined;
  const { data, error } = timestamp.safeParse(text);
  if (error) throw new InputError(`${flag}: ${error.issues[0]?.message}.`);
  return toSeconds(data);
}
