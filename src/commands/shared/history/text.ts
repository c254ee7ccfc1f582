// What scan and calibrate print about the files that they read.
import { formatAmount } from "../../../study/format.js";
import type { HistoryFile } from "../../../telemetry/sources/files.js";
import type { ReadSummary } from "../../../telemetry/sources/read-summary.js";
import { withoutSkipped } from "../../../telemetry/sources/warnings.js";
import { formatCount, formatNumber } from "../../../text/format.js";
import { openProgress, type ProgressIndicator } from "../../../terminal/progress.js";
import { colors, sanitize } from "../../../terminal/terminal.js";

const MAX_LINES_LISTED = 5;

/** A progress bar that counts the bytes read. */
export function readingProgress(
  files: readonly HistoryFile[],
): Pick<ProgressIndicator, "close"> & { onProgress(bytes: number): void } {
  const bar = openProgress(files.reduce((sum, { bytes }) => sum + bytes, 0));
  return { onProgress: (bytes) => bar.update(bytes, `${Math.round(bytes / 1e6)} MB read`), close: bar.close };
}

export function describeReading(reading: ReadSummary): string[] {
  const { files, turns, tool_calls, tool_errors, compactions, active_s, subagent_active_s, skipped, other_files } =
    reading;
  const calls = `${formatCount(tool_calls, "call")} (${formatNumber(tool_errors)} failed)`;
  const subagents = subagent_active_s > 0 ? `, and subagents for ${formatAmount(subagent_active_s, "seconds")}` : "";
  const warnings = withoutSkipped(reading.warnings);
  const lines = skipped.map(
    ({ file, cause, lines, first_line }) =>
      `${file}:${first_line} ${cause}${lines > 1 ? ` (and ${lines - 1} more like it)` : ""}`,
  );
  return [
    `Read ${formatCount(files, "file")}: ${formatCount(turns, "turn")}, ${calls}, ${formatCount(compactions, "compaction")}.`,
    `Agents were active for ${formatAmount(active_s, "seconds")}${subagents}.`,
    ...warning(`Skipped ${formatCount(reading.skipped_lines, "line")}:`, lines),
    ...warning(
      `Left out ${formatCount(other_files.length, "file")} of another kind:`,
      other_files.map(({ file, kind }) => `${file} is ${kind}`),
    ),
    ...warning(`${formatCount(warnings.length, "warning")}:`, warnings),
  ];
}

function warning(title: string, lines: string[]): string[] {
  if (lines.length === 0) return [];
  const rest =
    lines.length > MAX_LINES_LISTED ? [`  and ${lines.length - MAX_LINES_LISTED} more, which --json lists`] : [];
  return [colors.yellow(title), ...lines.slice(0, MAX_LINES_LISTED).map((line) => `  ${sanitize(line)}`), ...rest];
}
