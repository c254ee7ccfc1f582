import { readFileSync } from "node:fs";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import type { Inputs } from "../../../src/protocol/inputs.js";
import type { RecordEvent } from "../../../src/protocol/record.js";
import { openRecording } from "../../../src/commands/replay/recording.js";
import { type ForkOptions, Replayer } from "../../../src/commands/replay/replayer.js";
import type { ForkOverrides } from "../../../src/commands/replay/fork-inputs.js";
import { runIntoFolder } from "../../../src/run/run-into-folder.js";
import { scratchFolder } from "../../support/runs.js";

export const SMALL_FLEET = { agents: ["cto", "devops"], tasks: { load: "95%" } };

/** A stored run, ready to be forked. */
export async function reopen(folder: string) {
  const replayer = new Replayer(await openRecording(folder), []);
  onTestFinished(() => replayer.close());
  const lines = readFileSync(join(folder, "record.jsonl"), "utf8").trim().split("\n").slice(1);
  async function fork(from_s: number, change: ForkOverrides = {}, options: ForkOptions = {}) {
    const events: RecordEvent[] = [];
    const observers = [{ onEvent: (event: RecordEvent) => events.push(JSON.parse(JSON.stringify(event))) }];
    const result = await replayer.fork(await replayer.plan(from_s, change), { ...options, observers });
    return { result, events };
  }
  const events = lines.map((line): RecordEvent => JSON.parse(line));
  return { folder, replayer, events, result: replayer.recording.result, fork };
}

export async function storeRun(inputs: Inputs, seed = 1) {
  const folder = scratchFolder();
  await runIntoFolder(folder, inputs, seed, {});
  return reopen(folder);
}
