import type { LoggedEvent, LogLine } from "./line.js";
import type { Page, PageStore } from "./page-store.js";

const LINES_PER_PAGE = 256;
/** How far time may go the wrong way within a segment: half its length, within these bounds. */
const REWIND_S = { min: 30, max: 120 };

/** A line as it is stored. `rises` and `falls` count how often time went each way before it in its segment. */
export type StoredLine = [at: number, line: number, rises: number, falls: number, event: LoggedEvent];

export interface LogFile {
  path: string;
  /** Whether its name ends as those of rotated logs do, rather than in a number that might count runs. */
  hasRotatedName: boolean;
  /** How often time goes forward from one of an agent's lines to its next, less how often it goes back. */
  netRises: number;
}

/** One agent's lines in one file, for as long as their time runs one way, give or take a little. */
export class Segment {
  readonly pages: { from: number; to: number; page: Page<StoredLine> }[] = [];
  readonly line: number;
  from = Infinity;
  to = -Infinity;
  /** The `t` of its earliest and latest line. */
  fromT: number | undefined;
  toT: number | undefined;
  startsWithResult = false;
  private readonly first: number;
  private last: number;
  private rises = 0;
  private falls = 0;

  constructor(
    readonly file: LogFile,
    /** Which of a file's records it is in, if the file starts with a record's header. */
    readonly record: number | undefined,
    private readonly store: PageStore<StoredLine>,
    { at, line }: LogLine,
  ) {
    this.first = this.last = at;
    this.line = line;
  }

  get runsBackwards(): boolean {
    return this.last <= this.first && this.falls > 0;
  }

  continuesWith({ at }: LogLine): boolean {
    const { from, to, first } = this;
    const rewind_s = from === to ? 0 : to - first > first - from ? to - at : at - from;
    return rewind_s <= Math.min(REWIND_S.max, Math.max(REWIND_S.min, (to - from) / 2));
  }

  add({ at, line, event }: LogLine): void {
    const direction = Math.sign(at - this.last);
    if (direction > 0) this.rises++;
    else if (direction < 0) this.falls++;
    this.file.netRises += direction;
    this.last = at;
    if (at < this.from) {
      this.startsWithResult = event.type === "step" && event.event_type === "tool_result";
      [this.from, this.fromT] = [at, event.t];
    }
    if (at > this.to) [this.to, this.toT] = [at, event.t];

    let last = this.pages.at(-1);
    if (last?.page.lines === undefined || last.page.lines.length >= LINES_PER_PAGE) {
      this.pages.push((last = { from: at, to: at, page: this.store.newPage() }));
    }
    last.page.lines?.push([at, line, this.rises, this.falls, event]);
    last.from = Math.min(last.from, at);
    last.to = Math.max(last.to, at);
  }

  read(page: Page<StoredLine>): StoredLine[] {
    return this.store.read(page);
  }
}
