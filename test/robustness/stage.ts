// The folders of a trial, and a command started in them.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, lstatSync, mkdirSync, mkdtempSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import type { Readable } from "node:stream";
import { CLI } from "../support/cli.js";
import { processesWith, send, stateOf } from "./processes.js";

/** Far beyond what any command takes, also on a busy machine. */
const HANG_MS = 100_000;
/** So that a worker can run out of memory, and soon. */
const SMALL_HEAP = "--max-old-space-size=200";

interface Manner {
  flags?: string[];
  /** A regular expression for a step, such as `7 linkSync out/result.json`. */
  stopAt?: string;
  /** Starts the command, which is `"$@"`. */
  shell?: string;
}

/** `root` holds `inputs`, and `earlier`, which every stage starts as a copy of. */
export function openStage(root: string) {
  const folder = mkdtempSync(join(root, "stage-"));
  const [work, tmp, state, doom] = ["work", "tmp", "state", "doom"].map((name) => join(folder, name)) as [
    string,
    string,
    string,
    string,
  ];
  cpSync(join(root, "earlier"), work, { recursive: true, verbatimSymlinks: true });
  mkdirSync(tmp);
  const own = { TMPDIR: tmp, FLEET_CHAOS_HOME: state, DOOM: doom, FLEET_CHAOS_POD_DELAY_S: "0.1", NO_COLOR: "1" };

  function start(words: string, { flags = [], stopAt, shell = 'exec "$@"' }: Manner = {}) {
    const args = [...words.split(" ").map((word) => word.replace(/^@/, join(root, "inputs"))), ...flags];
    const preload = ["--import", new URL("steps.mjs", import.meta.url).href];
    const child = spawn("/bin/sh", ["-c", shell, "sh", process.execPath, SMALL_HEAP, ...preload, CLI, ...args], {
      cwd: work,
      env: { PATH: process.env.PATH, ...own, STOP_AT: stopAt },
      stdio: ["ignore", "ignore", "pipe", "pipe"],
    });
    const steps: string[] = [];
    createInterface(child.stdio[3] as Readable).on("line", (step) => steps.push(step));
    let [stderr, hung] = ["", false];
    child.stderr!.on("data", (text) => (stderr += text));
    const patience = setTimeout(() => (hung = child.kill("SIGKILL")), HANG_MS);
    const ended = once(child, "close").then(([code, signal]) => {
      clearTimeout(patience);
      return { code: code as number | null, signal: signal as string | null, stderr, hung, steps };
    });
    return {
      pid: child.pid!,
      steps,
      ended,
      standsStill: () => steps.some((step) => step.match(stopAt!)) && stateOf(child.pid!) === "T",
      isOver: () => child.exitCode !== null || child.signalCode !== null,
      /** Whether it has touched a result yet. Before that it only notes and starts what it needs. */
      hasBegun: () => steps.some((step) => !/^\d+ spawn/.test(step) && !step.includes(state) && !step.includes(tmp)),
    };
  }

  const processes = () => processesWith(tmp);
  return {
    folder,
    work,
    tmp,
    state,
    doom,
    start,
    processes,
    end: () => processes().forEach(({ pid }) => send(pid, "SIGKILL")),
  };
}

export type Stage = ReturnType<typeof openStage>;
export type Started = ReturnType<Stage["start"]>;
export type Ending = Awaited<Started["ended"]>;

/** The text of every file in and under a folder, by its path there. Links are not followed. */
export function filesIn(folder: string, under = ""): Record<string, string> {
  const files: Record<string, string> = {};
  for (const name of readdirSync(join(folder, under))) {
    const path = join(under, name);
    const found = lstatSync(join(folder, path));
    if (found.isDirectory()) Object.assign(files, filesIn(folder, path));
    else if (path !== "runs/latest") files[path] = found.isFile() ? readFileSync(join(folder, path), "utf8") : "a link";
  }
  return files;
}
