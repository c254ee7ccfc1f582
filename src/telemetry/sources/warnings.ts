import { LIMITS } from "../../protocol/limits.js";
import { formatCount } from "../../text/format.js";

/** Reports something odd at a line. `problem` says what it was and what was done, and `detail` holds its figures. */
export type Warn = (line: number, problem: string, detail?: string) => void;

export const LINE_SKIPPED = "so it was skipped";
export const FILE_LEFT_OUT = "so the file was left out";

/** For where skipped lines and files of another kind have lists of their own. */
export const withoutSkipped = (warnings: readonly string[]): string[] =>
  warnings.filter((text) => !text.includes(LINE_SKIPPED) && !text.includes(FILE_LEFT_OUT));

interface Warning {
  file: string;
  line: number;
  problem: string;
  detail: string | undefined;
  count: number;
}

/** A problem that comes again in a file is counted, and the list is bounded, so damaged files cannot flood a result. */
export class Warnings {
  private readonly listed = new Map<string, Warning>();
  private leftOut = 0;

  add(file: string, line: number, problem: string, detail?: string, count = 1): void {
    const key = `${file}\n${problem}`;
    const known = this.listed.get(key);
    if (known !== undefined) known.count += count;
    else if (this.listed.size >= LIMITS.history_warnings) this.leftOut += count;
    else this.listed.set(key, { file, line, problem, detail, count });
  }

  /** For what is true of the file as a whole. */
  addOnce(file: string, line: number, problem: string): void {
    if (!this.listed.has(`${file}\n${problem}`)) this.add(file, line, problem);
  }

  about(file: string): Warn {
    return (line, problem, detail) => this.add(file, line, problem, detail);
  }

  get texts(): string[] {
    const texts = [...this.listed.values()].map(({ file, line, problem, detail, count }) => {
      const notes = [detail, count > 1 && `and ${count - 1} more like it`].filter(Boolean).join("; ");
      return `${file}:${line} ${problem}${notes && ` (${notes})`}.`;
    });
    if (this.leftOut === 0) return texts;
    return [
      ...texts,
      `Left out of this list: ${formatCount(this.leftOut, "more warning")}. Read fewer files to see them.`,
    ];
  }
}
