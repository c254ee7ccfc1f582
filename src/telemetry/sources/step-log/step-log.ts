import { LIMITS } from "../../../protocol/limits.js";
import type { LineFields } from "../claude-code/line.js";
import type { HistoryFile } from "../files.js";
import type { HistoryItem } from "../history-entry.js";
import { hasRotatedName } from "../rotation.js";
import type { Warnings } from "../warnings.js";
import { AgentLog, SAME_FAILURE_S } from "./agent-log.js";
import { InOrderPlayer, isInOrder } from "./in-order.js";
import { type LogLine, parseEvent } from "./line.js";
import { findCopies, inCausalOrder, momentsOf } from "./merge.js";
import { PageStore } from "./page-store.js";
import { groupIntoRuns, type Run } from "./runs.js";
import { type LogFile, Segment, type StoredLine } from "./segment.js";
import { StrayTimeFilter } from "./stray-times.js";

const ITEMS_PER_BATCH = 1000;

/** One agent in the file that is being read. */
interface AgentInFile {
  lines: StrayTimeFilter | InOrderPlayer;
  /** `ts` less `t`, for lines that have only `t`. */
  offset_s: number;
}

/** One log, in one file or in several rotated ones. Its lines may be in any order, so all are read before any is used. */
export class StepLog {
  /** The steps read so far. */
  steps = 0;
  private store = new PageStore<StoredLine>();
  /** By agent. */
  private readonly segments = new Map<string, Segment[]>();
  private readonly agents = new Map<string, AgentInFile>();
  private file: LogFile = { path: "", hasRotatedName: false, netRises: 0 };
  private record: number | undefined;
  private line = 0;
  private needsSorting = true;

  constructor(
    private readonly files: readonly HistoryFile[],
    private readonly items: HistoryItem[],
    private readonly warnings: Warnings,
  ) {}

  /** Whether it must be played now, to keep its index within bounds. */
  get isFull(): boolean {
    return this.store.pageCount >= LIMITS.step_log_pages;
  }

  startFile(path: string): this {
    this.file = { path, hasRotatedName: hasRotatedName(path), netRises: 0 };
    this.record = undefined;
    const isLargeAndAlone = this.files.length === 1 && (this.files[0]?.bytes ?? 0) > LIMITS.step_log_bytes_in_memory;
    this.needsSorting = !(isLargeAndAlone && isInOrder(path));
    return this;
  }

  /** Returns the reason if the line is invalid. Lines that are merely irrelevant are ignored. */
  read(fields: LineFields, line: number, bytes: number): string | undefined {
    this.line = line;
    if (fields.kind === "record") {
      this.end();
      this.record = line;
      return undefined;
    }
    const event = parseEvent(fields);
    if (typeof event !== "object") return event;
    if (event.type === "step") this.steps++;
    const agent = this.agents.get(event.agent) ?? this.openAgent(event.agent);
    const { t, ts } = event;
    if (t !== undefined && ts !== undefined) agent.offset_s = ts - t;
    agent.lines.add({ at: ts ?? agent.offset_s + (t ?? 0), line, event });
    if (this.needsSorting) this.store.noteBytes(bytes);
    return undefined;
  }

  /** Ends the current file. */
  end(): void {
    for (const { lines } of this.agents.values()) lines.end();
    this.agents.clear();
  }

  /** Adds the entries of all that has been read, one agent after another. It yields whenever they may be taken. */
  *play(): Generator<void> {
    if (this.isFull) {
      const problem = "is past the size up to which a log is sorted, so each agent's history starts anew there";
      this.warnings.add(this.file.path, this.line, problem);
    }
    this.end();
    for (const [name, segments] of this.segments) {
      let previous: Run | undefined;
      for (const run of groupIntoRuns(segments)) {
        this.warnAbout(run, previous);
        yield* this.playRun(name, run);
        previous = run;
      }
    }
    this.clear();
  }

  clear(): void {
    this.segments.clear();
    this.store.close();
    this.store = new PageStore();
  }

  private openAgent(name: string): AgentInFile {
    const { path } = this.file;
    const lines = this.needsSorting
      ? new StrayTimeFilter(this.storeOf(name), this.warnings.about(path))
      : new InOrderPlayer(new AgentLog(path, name, this.items, this.warnings), path);
    const agent = { lines, offset_s: 0 };
    this.agents.set(name, agent);
    return agent;
  }

  /** Gives the function that stores the agent's lines from the current file. */
  private storeOf(name: string): (line: LogLine) => void {
    const segments = this.segments.get(name) ?? [];
    this.segments.set(name, segments);
    let segment: Segment | undefined;
    return (line) => {
      if (!segment?.continuesWith(line))
        segments.push((segment = new Segment(this.file, this.record, this.store, line)));
      segment.add(line);
    };
  }

  private *playRun(name: string, { segments, latest }: Run): Generator<void> {
    const { items, warnings } = this;
    const log = new AgentLog(latest.file.path, name, items, warnings);
    let previous = { at: -Infinity, line: 0, segment: segments[0] };
    for (const moment of momentsOf(segments)) {
      // A log line may still change the entry of a step just before it.
      const isSettled = (moment[0]?.at ?? 0) - previous.at > SAME_FAILURE_S + 1;
      if (items.length >= (isSettled ? 1 : 10) * ITEMS_PER_BATCH) yield;
      const copies = new Set(findCopies(moment));
      for (const { segment, line } of copies) warnings.add(segment.file.path, line, "is a copy, and counts once");
      for (const next of inCausalOrder(copies.size > 0 ? moment.filter((line) => !copies.has(line)) : moment)) {
        const { file } = next.segment;
        const isOutOfOrder = file === previous.segment?.file && next.line < previous.line && next.at > previous.at;
        if (isOutOfOrder && next.event.type === "step") {
          warnings.add(file.path, next.line, "is out of order, so the log was sorted by time");
        }
        log.add(next.event, file.path, next.line);
        previous = next;
      }
    }
    log.end();
    if (items.length >= ITEMS_PER_BATCH) yield;
  }

  private warnAbout({ segments }: Run, previous: Run | undefined): void {
    const { file, line, from, record } = segments[0] as Segment;
    const other = segments.find((segment) => segment.file !== file);
    if (other !== undefined) {
      const problem = `goes on from ${file.path}, so the rotated files were read as one log`;
      this.warnings.addOnce(other.file.path, other.line, problem);
    }
    if (previous === undefined || record !== undefined || from >= previous.latest.to) return;
    if (file !== previous.latest.file && !(file.hasRotatedName && previous.latest.file.hasRotatedName)) return;
    const problem = "starts other steps for a time that the log already covers, so they were read as a separate run";
    this.warnings.add(file.path, line, problem);
  }
}
