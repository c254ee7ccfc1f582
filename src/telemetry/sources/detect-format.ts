import { LIMITS } from "../../protocol/limits.js";
import { isWithinDepth, parseJson } from "../../text/json.js";
import { type LineFields, isObject } from "./claude-code/line.js";
import { isTranscriptLine, Transcript } from "./claude-code/transcript.js";
import type { HistoryItem } from "./history-entry.js";
import type { SkippedLines } from "./read-summary.js";
import { isSavedHistoryLine, SavedHistory } from "./saved-history.js";
import type { SeenIds } from "./seen-ids.js";
import { isStepLogLine, StepLog } from "./step-log.js";
import { FileWarnings } from "./warnings.js";

/** A file that starts with more than this many lines of no known format is not read any further. */
const MAX_UNRECOGNISED_LINES = 1000;
export const UNFINISHED_LINE = "is a last line still being written";

/** Parses one file's lines. The first line of a known format decides the format of the whole file. */
export class HistoryFileReader {
  readonly skipped = new Map<string, SkippedLines>();
  readonly warnings: FileWarnings;
  private format: Transcript | StepLog | SavedHistory | undefined;
  private line = 0;
  private unrecognisedLines = 0;
  private guessedKind: string | undefined;

  constructor(
    private readonly file: string,
    private readonly items: HistoryItem[],
    private readonly seen: SeenIds,
  ) {
    this.warnings = new FileWarnings(file);
  }

  /** What the file seems to be, if it is neither empty nor of a known format. */
  get otherKind(): string | undefined {
    return this.format === undefined ? this.guessedKind : undefined;
  }

  get hasGivenUp(): boolean {
    return this.format === undefined && this.unrecognisedLines > MAX_UNRECOGNISED_LINES;
  }

  read(rawText: string | undefined, hasLineBreak: boolean): void {
    this.line++;
    // Trimming also removes a byte order mark and a carriage return.
    const text = rawText?.trim();
    if (text === "" || this.hasGivenUp) return;
    if (text === undefined) return this.skip(`is longer than ${LIMITS.line_bytes / 2 ** 20} MB`);
    const value = parseJson(text);
    if (isObject(value)) this.format ??= this.detectFormat(value);
    if (value === undefined && !hasLineBreak && text.startsWith('{"') && !text.includes("\r"))
      return this.skip(UNFINISHED_LINE);
    if (this.format === undefined) {
      this.unrecognisedLines++;
      this.guessedKind ??= guessFileKind(text, value);
    }
    if (!isObject(value)) return this.skip(value === undefined ? "is not JSON" : "is not a JSON object");
    if (isTooDeep(text, value)) return this.skip(`is nested more than ${LIMITS.line_nesting} levels deep`);
    const cause = this.format === undefined ? "is of no known format" : this.format.read(value, this.line);
    if (cause !== undefined) this.skip(cause);
  }

  end(): void {
    this.format?.end();
  }

  private detectFormat(fields: LineFields): Transcript | StepLog | SavedHistory | undefined {
    if (isSavedHistoryLine(fields)) return new SavedHistory(this.file, this.items, this.warnings.warn);
    if (isStepLogLine(fields)) return new StepLog(this.file, this.items);
    return isTranscriptLine(fields) ? new Transcript(this.file, this.items, this.seen, this.warnings.warn) : undefined;
  }

  private skip(cause: string): void {
    const known = this.skipped.get(cause);
    if (known !== undefined) known.lines++;
    else this.skipped.set(cause, { file: this.file, cause, lines: 1, first_line: this.line });
  }
}

/** Each level of nesting takes at least two characters, so short lines need no traversal. */
function isTooDeep(text: string, value: LineFields): boolean {
  return text.length > 2 * LIMITS.line_nesting && !isWithinDepth(LIMITS.line_nesting, value);
}

function guessFileKind(firstLine: string, value: unknown): string {
  if (firstLine.slice(0, 1000).includes("\0")) return "not UTF-8 text (unpack it, or save it as UTF-8)";
  if (value === undefined && firstLine.includes("\r")) return "text whose lines end in CR alone (save it with LF)";
  if (isObject(value) && typeof value.session_id === "string" && typeof value.type === "string") {
    return "the output of claude --print, which has no times (use the session's file in ~/.claude/projects)";
  }
  if (isObject(value)) return "JSON Lines of another kind";
  return /^[[{]/.test(firstLine) ? "JSON, but not with one event on each line" : "text that is not JSON Lines";
}
