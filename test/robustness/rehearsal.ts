// Runs a command undisturbed, to learn what it writes and when.
import { cpSync, existsSync, mkdirSync, realpathSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect } from "vitest";
import { type Command, EARLIER_RUN, SHARD } from "./commands.js";
import type { Given } from "./given.js";
import { writeInputs } from "./inputs.js";
import { checkFiles, type Files, timeless, VERDICTS } from "./rules.js";
import { filesIn, openStage, type Stage } from "./stage.js";
import { type Glimpse, observe } from "./strike.js";

interface Setting {
  root: string;
  command: Command;
  given?: Given;
}
export interface Rehearsal extends Setting {
  files: Files;
  glimpses: Glimpse[];
  steps: number;
}

/** Every trial starts among earlier results. The run among them lacks its report, for `report` to write. */
export async function prepare(folder: string, commands: string[]) {
  const root = realpathSync(folder);
  writeInputs(join(root, "inputs"));
  mkdirSync(join(root, "earlier"));
  const shards = commands.includes("merge") ? [`${SHARD} 1/2`, `${SHARD} 2/2`] : [];
  await onStage(root, async (stage) => {
    for (const words of [EARLIER_RUN, ...shards]) expect(await stage.start(words).ended).toMatchObject({ code: 0 });
    for (const name of ["report.html", "postmortem.md"]) rmSync(join(stage.work, "runs/latest", name));
    cpSync(stage.work, join(root, "earlier"), { recursive: true, verbatimSymlinks: true });
  });
  return root;
}

export async function onStage<T>(root: string, use: (stage: Stage) => Promise<T>) {
  const stage = openStage(root);
  try {
    return await use(stage);
  } finally {
    stage.end();
    rmSync(stage.folder, { recursive: true, force: true, maxRetries: 5 });
  }
}

export function rehearse(setting: Setting): Promise<Rehearsal> {
  return onStage(setting.root, async (stage) => {
    const before = filesIn(stage.work);
    const started = stage.start(setting.command.words, { flags: setting.given?.flags });
    const glimpses = await observe(stage, started);
    const { code, stderr, steps } = await started.ended;
    expect(VERDICTS, `${setting.command.words}\n${stderr}`).toContain(code);
    const files = Object.entries(newIn(stage, before)).map(([path, text]) => [timeless(path), text]);
    return { ...setting, files: Object.fromEntries(files), glimpses, steps: steps.length };
  });
}

/** Asserts that all that was there before is as it was. */
export function newIn({ work }: Stage, before: Files): Files {
  const now = filesIn(work);
  expect(
    Object.keys(before).filter((path) => now[path] !== before[path]),
    "earlier files that changed",
  ).toEqual([]);
  return Object.fromEntries(Object.entries(now).filter(([path]) => !(path in before)));
}

/** An unfinished study goes on to the very files of one that was never stopped. */
export async function checkGoingOn(stage: Stage, before: Files, { command, files: rehearsed }: Rehearsal) {
  const outline = Object.keys(newIn(stage, before)).find((path) => path.endsWith("/study.json"));
  if (outline === undefined || existsSync(join(stage.work, dirname(outline), "result.json"))) return;
  const flags = command.words.includes("--out") ? [] : ["--out", "runs/latest"];
  const { stderr } = await stage.start(command.words, { flags }).ended;
  const written = newIn(stage, before);
  expect(Object.keys(written).map(timeless), `after going on: ${stderr}`).toEqual(Object.keys(rehearsed));
  await checkFiles(stage.work, written, { rehearsed, live: false, finished: true });
}
