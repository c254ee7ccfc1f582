// An exercise from its first link to its debrief.
import { join } from "node:path";
import { RunError } from "../../protocol/errors.js";
import type { Inputs } from "../../protocol/inputs.js";
import { asJson } from "../../text/json.js";
import type { EndEvent, RecordHeader } from "../../protocol/record.js";
import { writeRunReport } from "../run/write-report.js";
import { createRunFolder, RECORD_FILE } from "../../storage/results-folder.js";
import type { LiveEngine } from "../../run/live-engine.js";
import { RecordFile } from "../../storage/record-writer.js";
import { type RunControls, type RunObserver, runOnce } from "../../run/run.js";
import { writeNewFile } from "../../storage/atomic-write.js";
import { timelineOf } from "./host-view.js";
import { type Debrief, DEBRIEF_FILE, scoreAsPlayed, SCOREBOARD_FILE } from "./debrief.js";
import { Exercise } from "./exercise.js";
import { leaveLink } from "./link-file.js";
import { createMetrics } from "../../telemetry/sinks/prometheus.js";
import { storedDebrief } from "./pages/debrief.js";
import type { Served } from "./http/routes.js";
import { drawUpScoreboard } from "./scoreboard.js";
import { serve, type Server } from "./http/server.js";

/** The folder's name must not tell what is coming. */
const FOLDER_LABEL = "gameday";

export interface Arrangements extends Pick<Served, "tools" | "onClose"> {
  listen: string;
  port?: number;
  out?: string;
  /** Begin with a pause. */
  wait?: boolean;
  signal: AbortSignal;
  /** The fleet is working, and the links open. */
  onBegin(server: Server): void;
}

interface GameDay {
  server: Server;
  /** Plays the exercise. The engine is not needed after that, and the function that it gives writes the debrief. */
  play(): Promise<() => Promise<Debrief>>;
}

export async function openGameDay(
  inputs: Inputs,
  seed: number,
  engine: LiveEngine,
  arrangements: Arrangements,
): Promise<GameDay> {
  const { signal, tools, onClose } = arrangements;
  const exercise = new Exercise(inputs, seed, engine);
  const metrics = createMetrics(() => exercise.situation);
  engine.broker.bus.onTelemetry((event) => metrics.count(event));
  const served: Served = { exercise, metrics, tools, onClose };
  const server = await serve(served, arrangements.listen, arrangements.port);

  async function runInto(folder: string): Promise<{ header: RecordHeader; end: EndEvent }> {
    const path = join(folder, RECORD_FILE);
    const record = new RecordFile(path);
    let header!: RecordHeader;
    let end!: EndEvent;
    let removeLink: (() => void) | undefined;
    const keeper: RunObserver = {
      onHeader: (first) => record.onHeader((header = first)),
      onEvent(event) {
        // The record must not pass for complete before its header says what was played.
        if (event.type === "end" && event.status === "complete") return void (end = event);
        record.onEvent(event);
        // The next tick is far off in a pause, and what people did must outlive a crash.
        if (!("ts" in event)) record.onTick();
      },
      onTick: () => record.onTick(),
    };
    const onControls = (controls: RunControls): void => {
      exercise.begin(controls);
      if (arrangements.wait) exercise.setPaused(true);
      removeLink = leaveLink(server.links.responder);
      arrangements.onBegin(server);
    };
    try {
      await runOnce(inputs, seed, {
        engine,
        signal,
        observers: [keeper, exercise],
        endsAtDuration: true,
        onControls,
      });
      return { header, end };
    } catch (error) {
      const kept = `The record so far is in ${path}, and fleet-chaos report makes a page of it.`;
      if (signal.aborted) throw new RunError(kept);
      if (error instanceof RunError) error.message += `\n${kept}`;
      throw error;
    } finally {
      removeLink?.();
      record.close();
    }
  }

  async function play(): ReturnType<GameDay["play"]> {
    const folder = createRunFolder(FOLDER_LABEL, arrangements.out);
    const { played, result } = await scoreAsPlayed(folder, await runInto(folder), exercise);
    return async () => {
      const scoreboard = await drawUpScoreboard(played, result, signal);
      const timeline = timelineOf(exercise.hostView, exercise.situation.activity);
      const debrief = { folder, scoreboard, planned_s: inputs.scenario.duration, timeline };
      writeNewFile(join(folder, SCOREBOARD_FILE), asJson(scoreboard));
      writeNewFile(join(folder, DEBRIEF_FILE), storedDebrief(debrief));
      await writeRunReport(folder, signal);
      served.debrief = debrief;
      exercise.finish();
      return debrief;
    };
  }

  return { server, play };
}
