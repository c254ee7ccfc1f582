// A watchdog's `detectors`. A spec is stored and shared, so local paths are kept outside it.
import { createHash } from "node:crypto";
import { closeSync, openSync, readSync, statSync } from "node:fs";
import { basename, dirname, isAbsolute, normalize, resolve } from "node:path";
import type { z } from "zod";
import { messageOf } from "../../protocol/errors.js";
import type { DetectorSpec, Inputs } from "../../protocol/inputs.js";
import { canonical, suggest } from "../../text/names.js";
import { quote } from "../../text/format.js";
import type { Draft } from "../files/check-schema.js";
import { kebab } from "../common-fields.js";
import { LIMITS } from "../../protocol/limits.js";
import { expandHome } from "../../text/home-path.js";
import type { Problems } from "../files/problems.js";
import type { WatchdogContext } from "./rules.js";
import { mostLikelyCause, closest, find, type Tree } from "../files/tree.js";
import type { detectorSchema } from "./schema.js";

const SCRIPT = /^[^-\s].*\.(py|sh|rb|pl|ts|mts|js|mjs|cjs)$/i;

type DetectorDraft = Draft<z.output<typeof detectorSchema>>;
type Code = ({ module: string } | { command: string[] }) & { hashes: Record<string, string> };

interface LocatedCode {
  code: Code;
  folder: string;
  /** The command as written, where the spec's differs from it. */
  command?: string[];
}

export interface Detectors extends Pick<Inputs, "detectorFolders" | "detectorCommands"> {
  detectors: Record<string, DetectorSpec>;
}

export function readDetectors(written: Record<string, DetectorDraft | undefined>, context: WatchdogContext): Detectors {
  if (Object.keys(written).length > LIMITS.detectors) {
    context.problems.abort(closest(context.root, "detectors"), `may have at most ${LIMITS.detectors} entries`);
  }
  const all = Object.entries(written).flatMap(([key, detector]) => {
    const tree = closest(context.root, "detectors", key);
    const params = substituteParams(detector?.params ?? {}, closest(tree, "params"), context) as DetectorSpec["params"];
    const located = detector && locateCode(detector, tree, context.problems);
    if (!located) return [];
    const events = detector.events && { events: [...new Set(detector.events)].filter((type) => type !== undefined) };
    return [{ ...located, name: kebab(key), spec: { ...located.code, params, ...events } }];
  });
  const commands = all.flatMap(({ name, command }) => (command ? [[name, command] as const] : []));
  return {
    detectors: Object.fromEntries(all.map(({ name, spec }) => [name, spec])),
    detectorFolders: Object.fromEntries(all.map(({ name, folder }) => [name, folder])),
    ...(commands.length > 0 && { detectorCommands: Object.fromEntries(commands) }),
  };
}

/** Puts the watchdog's params in place of each `$name`. `$$` at the start of a value is a plain `$`. */
function substituteParams(value: unknown, at: Tree, context: WatchdogContext): unknown {
  if (Array.isArray(value)) return value.map((item, index) => substituteParams(item, closest(at, index), context));
  if (typeof value === "object" && value !== null) {
    return Object.fromEntries(
      Object.entries(value).map(([key, item]) => [key, substituteParams(item, closest(at, key), context)]),
    );
  }
  if (typeof value === "number" && !Number.isFinite(value)) context.problems.add(at, "must be a finite number");
  if (typeof value !== "string") return value;
  if (value.startsWith("$$")) return value.slice(1);
  if (!/^\$[a-z][\w-]*$/i.test(value)) return value;
  const [wanted, names] = [value.slice(1), Object.keys(context.params)];
  const name = canonical(wanted, names);
  if (name === undefined) {
    context.problems.add(at, `the watchdog has no param ${quote(wanted)} ($$ is a plain $); ${suggest(wanted, names)}`);
    return value;
  }
  context.used.add(name);
  return context.params[name];
}

function locateCode({ module, command }: DetectorDraft, tree: Tree, problems: Problems): LocatedCode | undefined {
  const [moduleAt, commandAt] = [closest(tree, "module"), find(tree, "command")];
  if (module !== undefined && commandAt) {
    problems.add(
      mostLikelyCause(moduleAt, commandAt),
      "give module or command, not both; null removes an inherited one",
    );
  } else if (module !== undefined) {
    return locateModule(expandHome(module), moduleAt, problems);
  } else if (commandAt) {
    if (command?.every((word) => word !== undefined))
      return locateCommand(command.map(expandHome), commandAt, problems);
  } else if (!find(tree, "module")) {
    problems.add(tree, "needs a module, such as ./mine.ts, or a command, such as [python3, detect.py]");
  }
  return undefined;
}

function locateModule(written: string, at: Tree, problems: Problems): LocatedCode | undefined {
  const path = resolve(at.place.origin.folder, written);
  if (!isFile(path)) {
    return void problems.add(at, `there is no file ${quote(written)}; a path starts at the file that gives it`);
  }
  const inFolder = isAbsolute(written) ? basename(path) : normalize(written);
  return {
    code: {
      module: inFolder.startsWith("../") ? inFolder : `./${inFolder}`,
      hashes: { [inFolder]: hashFile(path, at, problems) },
    },
    folder: isAbsolute(written) ? dirname(path) : at.place.origin.folder,
  };
}

function locateCommand(written: string[], at: Tree, problems: Problems): LocatedCode | undefined {
  if (at.kind === "scalar" && /["'\\|&;<>$*~]/.test(at.text)) {
    return void problems.add(at, "no shell reads a command; write it as a list, such as [python3, detect.py]");
  }
  const command = at.kind === "scalar" ? at.text.trim().split(/\s+/) : written;
  const { folder } = at.place.origin;
  const hashes = new Map<string, string>();
  const stored = command.map((word, index) => {
    const [, option = "", path = ""] = /^(-[^=]*=|\w+=)?(.*)$/s.exec(word) ?? [];
    const name = isAbsolute(path) ? basename(path) : path;
    // A program without a slash comes from PATH.
    const onPath = index === 0 && !word.includes("/");
    if (!onPath && isFile(resolve(folder, path))) {
      const key = hashes.has(normalize(name)) ? `${normalize(name)} (${index})` : normalize(name);
      hashes.set(key, hashFile(resolve(folder, path), at, problems));
    } else if (index === 0 ? !onPath || word === "" : index === 1 && SCRIPT.test(word)) {
      problems.add(closest(at, index), `there is no file ${quote(word)}; a path starts at the file that gives it`);
    }
    return option + name;
  });
  const differs = stored.some((word, index) => word !== command[index]);
  return { code: { command: stored, hashes: Object.fromEntries(hashes) }, folder, ...(differs && { command }) };
}

function isFile(path: string): boolean {
  try {
    return statSync(path).isFile();
  } catch {
    // An argument can be any text, also one that no path could be.
    return false;
  }
}

/** Reads in chunks, because an argument may be a very large file, such as a model. */
function hashFile(path: string, at: Tree, problems: Problems): string {
  const sha256 = createHash("sha256");
  const chunk = Buffer.allocUnsafe(1 << 16);
  let file: number | undefined;
  try {
    file = openSync(path, "r");
    for (let read = readSync(file, chunk); read > 0; read = readSync(file, chunk))
      sha256.update(chunk.subarray(0, read));
  } catch (error) {
    problems.add(at, `a file cannot be read: ${messageOf(error)}`);
  } finally {
    if (file !== undefined) closeSync(file);
  }
  return sha256.digest("hex");
}
