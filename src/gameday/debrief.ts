import { join } from "node:path";
import { asJson } from "../protocol/json.js";
import type { EndEvent, RecordHeader } from "../protocol/record.js";
import type { RunResult } from "../protocol/result.js";
import { readRecord } from "../run/read-record.js";
import { RECORD_FILE, RESULT_FILE } from "../run/folder.js";
import { writeWhole } from "../run/whole-file.js";
import { Scorer } from "../score/scorer.js";
import type { Entry } from "./board.js";
import type { Exercise } from "./exercise.js";
import { completeRecord } from "./played.js";
import type { Scoreboard } from "./scoreboard.js";

export const SCOREBOARD_FILE = "scoreboard.json";
export const DEBRIEF_FILE = "debrief.html";

export interface Debrief {
  folder: string;
  scoreboard: Scoreboard;
  /** How long the exercise was to last. */
  planned_s: number;
  /** The truth and what people did, oldest first. */
  timeline: Entry[];
}

/** Scores the finished exercise from its record, and writes the result. */
export async function scoreAsPlayed(
  folder: string,
  { header, end }: { header: RecordHeader; end: EndEvent },
  { backstage, situation }: Exercise,
): Promise<{ played: RecordHeader; result: RunResult }> {
  const path = join(folder, RECORD_FILE);
  const scenario = { ...header.scenario, faults: backstage.faults, duration: Math.max(1, situation.t) };
  const played: RecordHeader = { ...header, scenario, gameday: true };
  completeRecord(path, header, played, end);
  const result = (await readRecord(path, (first) => new Scorer(first))).result();
  writeWhole(join(folder, RESULT_FILE), asJson(result));
  return { played, result };
}
