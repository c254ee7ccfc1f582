// What reading a team's history found, as `scan` and `calibrate` report it.

/** Lines of one file that could not be used, for one cause. */
export interface SkippedLines {
  file: string;
  cause: string;
  lines: number;
  first_line: number;
}

/** What was read. Turns, calls and errors count once, however many files repeat them. */
export interface ReadSummary {
  /** Includes empty files, but not `other_files`. */
  files: number;
  skipped_lines: number;
  turns: number;
  tool_calls: number;
  tool_errors: number;
  compactions: number;
  /** The main sessions' time at work. Waits for a person are left out. */
  active_s: number;
  /** The subagents' time at work, most of which runs while a main session waits for them. */
  subagent_active_s: number;
  skipped: SkippedLines[];
  /** Files that are neither a transcript nor a step log, and what each seems to be. */
  other_files: { file: string; kind: string }[];
  /** What was odd and what was done about it, each with its file and line. */
  warnings: string[];
}
