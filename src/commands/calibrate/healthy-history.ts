// What `calibrate` reads: history, or a recorded scenario's history without its incidents.
import { loadRecordedInputs } from "../../config/recorded-inputs.js";
import { InputError } from "../../protocol/errors.js";
import { appliesTo, overlaps, spanOf } from "../../score/recorded/periods.js";
import { findFiles, type HistoryFile } from "../../telemetry/sources/files.js";
import type { HistoryItem } from "../../telemetry/sources/history-entry.js";

export const YAML = /\.ya?ml$/i;

export interface HealthyHistory {
  files: readonly HistoryFile[];
  contextWindow?: number;
  /** False for an entry that belongs to an incident. */
  isHealthy?: (item: HistoryItem) => boolean;
}

export function openHealthyHistory(paths: string[]): HealthyHistory {
  const source = paths.find((path) => YAML.test(path));
  if (source === undefined) return { files: findFiles(paths) };
  if (paths.length > 1) throw new InputError(`Give ${source} alone, and list the other paths under its history.`);
  const [{ scenario, files }] = loadRecordedInputs(source, [{}]);
  const periods = [...scenario.incidents, ...scenario.ignore].map((label) => ({ label, span: spanOf(label) }));
  const isHealthy = (item: HistoryItem): boolean => {
    if ("ended" in item) return true;
    const { at, worked_s, agent } = item;
    return !periods.some(
      ({ label, span }) =>
        overlaps(span, { from: at - worked_s, to: at }) && appliesTo(label, { file: agent.file, agent: agent.name }),
    );
  };
  return { files, contextWindow: scenario.context_window, isHealthy };
}
