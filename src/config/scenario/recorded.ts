// A recorded scenario's file to checked values. Its history is listed here, and not read.
import { existsSync } from "node:fs";
import { dirname, isAbsolute, relative, resolve, sep } from "node:path";
import type { z } from "zod";
import { faults } from "../../faults/index.js";
import { UNKNOWN } from "../../protocol/alarm.js";
import { InputError } from "../../protocol/errors.js";
import type { WatchdogSpec } from "../../protocol/inputs.js";
import type { Label, RecordedScenario } from "../../protocol/recorded-scenario.js";
import { findFiles, type HistoryFile } from "../../telemetry/sources/files.js";
import { isSavedHistoryFile } from "../../telemetry/sources/saved-history.js";
import { quote } from "../../text/format.js";
import { expandHome } from "../../text/home-path.js";
import { resolveFaults } from "../fault/fault-key.js";
import { check, type Draft } from "../files/check-schema.js";
import type { OpenFile } from "../files/open.js";
import { applyOverrides } from "../files/overrides.js";
import { formatLocation, type Problems } from "../files/problems.js";
import { closest, find, mostLikelyCause, type Tree } from "../files/tree.js";
import { BUILT_INS } from "../tripwires/schema.js";
import { type periodSchema, recordedScenarioSchema } from "./recorded-schema.js";

export interface ScenarioFile extends HistoryFile {
  /** The path from its entry of `history` on, which is the same wherever the project is. */
  name: string;
}

interface RecordedOptions {
  overrides: Tree[];
  /** An incident may have their diagnoses, beside the built-in ones. */
  watchdogs: readonly WatchdogSpec[];
  /** Or the name of one of these faults of the team's own. */
  ownFaults?: readonly string[];
}

/** The result is complete only if no problem was added. */
export function buildRecordedScenario(
  { file, map }: OpenFile,
  { overrides, watchdogs, ownFaults = [] }: RecordedOptions,
  problems: Problems,
): { scenario: RecordedScenario; files: ScenarioFile[] } {
  const root = applyOverrides(map, overrides, problems);
  const draft = check(recordedScenarioSchema, root, problems) ?? {};
  const { name = file.name, description, history = [], context_window, expect } = draft;
  const files = listFiles(history, closest(root, "history"), problems);
  const diagnoses = [...diagnosesOf(watchdogs), ...ownFaults];
  const explain = (name: string): string =>
    `${quote(name)} is not a built-in diagnosis, nor in the runbook of a watchdog that is named`;
  const resolved = draft.incidents ? resolveFaults(find(root, "incidents"), problems, diagnoses, explain) : [];
  const incidents = (draft.incidents ?? []).map((entry = {}, index) => {
    const tree = closest(root, "incidents", index);
    return { fault: resolved[index]?.fault, ...readLabel(entry, tree, files, problems), expect: entry.expect };
  });
  const ignore = (draft.ignore ?? []).map((entry = {}, index) =>
    readLabel(entry, closest(root, "ignore", index), files, problems),
  );
  if (incidents.length === 0 && expect?.detect_within !== undefined) {
    const message = "checks nothing, since the scenario has no incident; add one under incidents, or remove this";
    problems.warn(closest(root, "expect", "detect_within"), message);
  }
  const scenario = { name, description, history, ...(context_window && { context_window }), incidents, ignore, expect };
  return { scenario: scenario as RecordedScenario, files: files ?? [] };
}

function diagnosesOf(watchdogs: readonly WatchdogSpec[]): string[] {
  const own = watchdogs.flatMap(({ runbook, tripwires = {} }) => [
    ...Object.keys(runbook),
    ...Object.entries(tripwires).map(([name, { diagnosis = name }]) => diagnosis),
  ]);
  return [...new Set([UNKNOWN, ...Object.keys(faults), ...BUILT_INS, ...own])];
}

/** Undefined if a path is wrong, so that the labels are not reported for matching no file. */
function listFiles(written: (string | undefined)[], list: Tree, problems: Problems): ScenarioFile[] | undefined {
  const roots = written.flatMap((entry, index) => {
    if (entry === undefined) return [];
    const tree = closest(list, index);
    const { folder, label, kind } = tree.place.origin;
    const absolute = resolve(folder, expandHome(entry));
    const path = isAbsolute(expandHome(entry)) || isAbsolute(label) ? absolute : relative(".", absolute) || ".";
    try {
      if (existsSync(path)) return findFiles([path]).length > 0 ? path : [];
      const start = kind === "flag" ? "" : "; a path starts at this file's folder";
      const advice = /[*?]/.test(entry) ? "; name a folder, since patterns are not expanded" : start;
      problems.add(tree, `there is no file or folder ${path}${advice}`);
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      problems.add(tree, error.message);
    }
    return [];
  });
  if (roots.length === 0 || roots.length < written.length) return undefined;
  const absoluteRoots = roots.map((root) => resolve(root));
  return findFiles(roots).map((file) => {
    const path = resolve(file.path);
    const index = absoluteRoots.findIndex((root) => `${path}${sep}`.startsWith(`${root}${sep}`));
    const root = absoluteRoots[index] ?? path;
    // The name of the folder that `.` or `..` stands for differs between checkouts.
    const start = /(^|[/\\])\.\.?[/\\]*$/.test(written[index] ?? "") ? root : dirname(root);
    return { ...file, name: relative(start, path).replaceAll(sep, "/") };
  });
}

function readLabel(
  { file, agent, from, to }: Draft<z.output<typeof periodSchema>>,
  tree: Tree,
  files: readonly ScenarioFile[] | undefined,
  problems: Problems,
): Label {
  if (from !== undefined && to !== undefined && Date.parse(to) < Date.parse(from)) {
    const culprit = mostLikelyCause(closest(tree, "to"), closest(tree, "from"));
    problems.add(culprit, `to (${to}) is before from (${from}); swap them, or check the dates and time zones`);
  }
  const paths = file === undefined || files === undefined ? undefined : selectFiles(file, files);
  // The names of the original files in a saved copy are known only once it is read.
  if (files !== undefined && paths?.length === 0 && !files.some(({ path }) => isSavedHistoryFile(path))) {
    const message = `no file of the history has ${quote(file)} in its path`;
    problems.add(closest(tree, "file"), `${message}; give a part of a path such as ${files[0]?.name}`);
  }
  const place = `${formatLocation(tree.place)}: ${tree.path.join(".")}`;
  return { ...(file && { file }), ...(agent && { agent }), from, to, local: { place, paths } } as Label;
}

/** The folders above the history count only for a part with a slash, or `main` would select all of `/src/main/logs`. */
function selectFiles(part: string, files: readonly ScenarioFile[]): string[] {
  const normalize = (path: string): string => path.replaceAll("\\", "/").normalize().toLowerCase();
  const wanted = normalize(expandHome(part)).replace(/^(\.\.?\/)+/, "");
  const select = (pathOf: (file: ScenarioFile) => string): string[] =>
    files.filter((file) => normalize(pathOf(file)).includes(wanted)).map(({ path }) => path);
  const byName = select(({ name }) => name);
  return byName.length === 0 && wanted.includes("/") ? select(({ path }) => resolve(path)) : byName;
}
