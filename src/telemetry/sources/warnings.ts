/** Reports something odd at a line. `problem` says what it was and what was done, and `detail` holds its figures. */
export type Warn = (line: number, problem: string, detail?: string) => void;

/** One file's warnings. A problem that comes again is counted, so a damaged file cannot flood the result. */
export class FileWarnings {
  private readonly byProblem = new Map<string, { line: number; detail: string | undefined; count: number }>();

  constructor(private readonly file: string) {}

  readonly warn: Warn = (line, problem, detail) => {
    const known = this.byProblem.get(problem);
    if (known !== undefined) known.count++;
    else this.byProblem.set(problem, { line, detail, count: 1 });
  };

  get texts(): string[] {
    return [...this.byProblem].map(([problem, { line, detail, count }]) => {
      const notes = [detail, count > 1 && `and ${count - 1} more like it`].filter(Boolean).join("; ");
      return `${this.file}:${line} ${problem}${notes && ` (${notes})`}.`;
    });
  }
}
