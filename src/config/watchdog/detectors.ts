// A watchdog's `detectors`. A spec is stored and shared, so whatever is particular to this machine is kept beside it.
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
import { withHome } from "../../text/home-path.js";
import type { Problems } from "../files/problems.js";
import type { Scope } from "./rules.js";
import { blame, closest, find, type Tree } from "../files/tree.js";
import type { detectorSchema } from "./schema.js";

const SCRIPT = /^[^-\s].*\.(py|sh|rb|pl|ts|mts|js|mjs|cjs)$/i;

type Written = Draft<z.output<typeof detectorSchema>>;
type Code = ({ module: string } | { command: string[] }) & { hashes: Record<string, string> };

interface Located {
  code: Code;
  folder: string;
  /** The command as written, where the spec's differs from it. */
  command?: string[];
}

export interface Detectors extends Pick<Inputs, "detectorFolders" | "detectorCommands"> {
  detectors: Record<string, DetectorSpec>;
}

export function readDetectors(written: Record<string, Written | undefined>, scope: Scope): Detectors {
  if (Object.keys(written).length > LIMITS.detectors) {
    scope.problems.giveUp(closest(scope.root, "detectors"), `may have at most ${LIMITS.detectors} entries`);
  }
  const all = Object.entries(written).flatMap(([key, detector]) => {
    const tree = closest(scope.root, "detectors", key);
    const params = fillIn(detector?.params ?? {}, closest(tree, "params"), scope) as DetectorSpec["params"];
    const located = detector && locateCode(detector, tree, scope.problems);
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
function fillIn(value: unknown, at: Tree, scope: Scope): unknown {
  if (Array.isArray(value)) return value.map((item, index) => fillIn(item, closest(at, index), scope));
  if (typeof value === "object" && value !== null) {
    return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, fillIn(item, closest(at, key), scope)]));
  }
  if (typeof value === "number" && !Number.isFinite(value)) scope.problems.add(at, "must be a finite number");
  if (typeof value !== "string") return value;
  if (value.startsWith("$$")) return value.slice(1);
  if (!/^\$[a-z][\w-]*$/i.test(value)) return value;
  const [wanted, names] = [value.slice(1), Object.keys(scope.params)];
  const name = canonical(wanted, names);
  if (name === undefined) {
    scope.problems.add(at, `the watchdog has no param ${quote(wanted)} ($$ is a plain $); ${suggest(wanted, names)}`);
    return value;
  }
  scope.used.add(name);
  return scope.params[name];
}

function locateCode({ module, command }: Written, tree: Tree, problems: Problems): Located | undefined {
  const [moduleAt, commandAt] = [closest(tree, "module"), find(tree, "command")];
  if (module !== undefined && commandAt) {
    problems.add(blame(moduleAt, commandAt), "give module or command, not both; null removes an inherited one");
  } else if (module !== undefined) {
    return locateModule(withHome(module), moduleAt, problems);
  } else if (commandAt) {
    if (command?.every((word) => word !== undefined)) return locateCommand(command.map(withHome), commandAt, problems);
  } else if (!find(tree, "module")) {
    problems.add(tree, "needs a module, such as ./mine.ts, or a command, such as [python3, detect.py]");
  }
  return undefined;
}

function locateModule(written: string, at: Tree, problems: Problems): Located | undefined {
  const path = resolve(at.place.origin.folder, written);
  if (!isFile(path)) {
    return void problems.add(at, `there is no file ${quote(written)}; a path starts at the file that gives it`);
  }
  const inFolder = isAbsolute(written) ? basename(path) : normalize(written);
  return {
    code: {
      module: inFolder.startsWith("../") ? inFolder : `./${inFolder}`,
      hashes: { [inFolder]: hash(path, at, problems) },
    },
    folder: isAbsolute(written) ? dirname(path) : at.place.origin.folder,
  };
}

function locateCommand(written: string[], at: Tree, problems: Problems): Located | undefined {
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
      hashes.set(key, hash(resolve(folder, path), at, problems));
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

/** In pieces, because an argument may be a model of any size. */
function hash(path: string, at: Tree, problems: Problems): string {
  const sha256 = createHash("sha256");
  const piece = Buffer.allocUnsafe(1 << 16);
  let file: number | undefined;
  try {
    file = openSync(path, "r");
    for (let read = readSync(file, piece); read > 0; read = readSync(file, piece))
      sha256.update(piece.subarray(0, read));
  } catch (error) {
    problems.add(at, `a file cannot be read: ${messageOf(error)}`);
  } finally {
    if (file !== undefined) closeSync(file);
  }
  return sha256.digest("hex");
}
