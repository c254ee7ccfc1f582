// Finds a recorded watchdog's detectors on this machine. A record holds their hashes, but no absolute path.
import { createHash } from "node:crypto";
import { readdirSync, readFileSync, realpathSync, statSync } from "node:fs";
import { basename, dirname, join, normalize, relative, resolve } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { builtInNames } from "../../config/files/open.js";
import { openAs } from "../../config/file-kinds.js";
import { loadExtendsChain } from "../../config/files/extends.js";
import { durationParams } from "../../config/watchdog/params.js";
import { Problems } from "../../config/files/problems.js";
import { buildWatchdog } from "../../config/watchdog/watchdog.js";
import { InputError } from "../../protocol/errors.js";
import type { DetectorSpec, Inputs, WatchdogSpec } from "../../protocol/inputs.js";
import { normalizeName } from "../../text/names.js";
import { quote } from "../../text/format.js";

export type LocatedWatchdog = Omit<Inputs, "scenario" | "fleet">;

/** A watchdog read from its files. `durations` names the params written as durations; a record has only their seconds. */
export type LoadedWatchdog = LocatedWatchdog & { durations: string[] };

const PARAM_COMPARED_WITH_SECONDS = /_s\s*[<>=!]+\s*(\w+)|\b(\w+)\s*[<>=!]+\s*[\w.]+_s\b/gi;

/** A detector on this machine that may be the recorded one. */
interface Candidate {
  hashes: DetectorSpec["hashes"];
  folder: string;
  command?: string[];
}

export function loadWatchdog(reference: string, ownFaults: readonly string[] = []): LoadedWatchdog {
  const problems = new Problems();
  const file = openAs("watchdog", reference, problems);
  const loaded = problems.orThrow(file && buildWatchdog(file, [], problems, ownFaults));
  const { layers } = loadExtendsChain("watchdog", problems.orThrow(file), problems);
  return { ...loaded, durations: durationParams(layers.map(({ map }) => map)) };
}

/** A recorded watchdog's params that take a duration: by its files, or else those that a rule compares with seconds. */
export function durationParamsOf(recorded: WatchdogSpec, record: string, named: LoadedWatchdog[]): string[] {
  const { name, rules } = recorded;
  const builtIn = builtInNames("watchdog").includes(name) ? [loadWatchdog(name)] : [];
  const known = [...named, ...builtIn, ...watchdogsNamed(recorded, searchFolders(record))];
  const own = known.find(({ watchdog }) => watchdog.name === name && isDeepStrictEqual(watchdog.rules, rules));
  const compared = Object.values(rules).flatMap(({ when }) => [...when.matchAll(PARAM_COMPARED_WITH_SECONDS)]);
  return own?.durations ?? compared.map(([, after, before = ""]) => normalizeName(after ?? before));
}

/** `named` are watchdogs that the user gave, whose detectors may be the recorded ones. */
export function locateDetectors(watchdog: WatchdogSpec, record: string, named: LocatedWatchdog[]): LocatedWatchdog {
  const located = { watchdog, detectorFolders: {}, detectorCommands: {} } as Required<LocatedWatchdog>;
  if (Object.keys(watchdog.detectors).length === 0) return located;
  const folders = searchFolders(record);
  const known = [...named, ...watchdogsNamed(watchdog, folders)];
  for (const [name, spec] of Object.entries(watchdog.detectors)) {
    // A record may be untrusted, so a command is started only if a watchdog file here gives it too.
    const candidates = [
      ...candidatesInWatchdogs(spec, known),
      ...("module" in spec ? candidatesInFolders(spec.module, folders) : []),
    ];
    const found = candidates.find(({ hashes }) => isDeepStrictEqual(hashes, spec.hashes));
    if (found === undefined)
      throw new InputError(`Cannot replay ${record}: ${explainMismatch(name, spec, candidates[0])}`);
    located.detectorFolders[name] = found.folder;
    if (found.command) located.detectorCommands[name] = found.command;
  }
  return located;
}

/** The working folder, the one that holds the run's `runs/`, and the folders right inside these. */
function searchFolders(record: string): string[] {
  const runs = dirname(dirname(realpathSync(record)));
  const roots = [...new Set([resolve(), ...(basename(runs) === "runs" ? [dirname(runs)] : [])])];
  const inside = (top: string): string[] =>
    attempt(() => readdirSync(top, { withFileTypes: true }))
      ?.filter((entry) => entry.isDirectory())
      .map(({ name }) => join(top, name)) ?? [];
  return [...roots, ...roots.flatMap(inside)];
}

/** The watchdogs whose files have the recorded one's name. They may raise any diagnosis that it could. */
function watchdogsNamed({ name, runbook }: WatchdogSpec, folders: string[]): LoadedWatchdog[] {
  const paths = folders.flatMap((folder) =>
    ["yaml", "yml", "json"].map((end) => join(folder, `${basename(name)}.${end}`)),
  );
  return paths.filter(isFile).flatMap((path) => attempt(() => loadWatchdog(path, Object.keys(runbook))) ?? []);
}

function candidatesInWatchdogs(spec: DetectorSpec, watchdogs: LocatedWatchdog[]): Candidate[] {
  return watchdogs.flatMap(({ watchdog, detectorFolders, detectorCommands }) =>
    Object.entries(watchdog.detectors)
      .filter(([, other]) => isDeepStrictEqual(codeOf(other), codeOf(spec)))
      .map(([name, { hashes }]) => ({
        hashes,
        folder: detectorFolders[name] ?? ".",
        command: detectorCommands?.[name],
      })),
  );
}

function candidatesInFolders(module: string, folders: string[]): Candidate[] {
  return folders.flatMap((folder) => {
    const path = resolve(folder, module);
    const bytes = isFile(path) ? attempt(() => readFileSync(path)) : undefined;
    return bytes ? { hashes: { [normalize(module)]: createHash("sha256").update(bytes).digest("hex") }, folder } : [];
  });
}

function explainMismatch(name: string, spec: DetectorSpec, nearest: Candidate | undefined): string {
  const subject = `its detector ${quote(name)}`;
  const open = "`fleet-chaos report` and `replay --agent NAME` still open the run.";
  if (nearest === undefined) {
    const code = quote([codeOf(spec)].flat().join(" "));
    return `${subject} (${code}) was not found. Name the run's own watchdog with --watchdog, or with --recorded-watchdog when --watchdog is a fork's new one.\n${open}`;
  }
  const files = Object.keys({ ...spec.hashes, ...nearest.hashes });
  const changed = files.find((file) => spec.hashes[file] !== nearest.hashes[file]) ?? "";
  const path = relative(".", resolve(nearest.folder, changed)).replace(/\p{Cc}/gu, "?");
  return `${subject} has changed since the run: ${path} has another hash. Restore that file, or name a copy of the old watchdog with --recorded-watchdog.\n${open}`;
}

const codeOf = (spec: DetectorSpec): string | string[] => ("module" in spec ? spec.module : spec.command);

const isFile = (path: string): boolean => attempt(() => statSync(path).isFile()) === true;

/** The search skips whatever cannot be read. */
function attempt<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}
