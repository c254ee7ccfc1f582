// Most large logs are in order already. Playing them as they are read takes little over half the time of sorting them.
import { closeSync, openSync, readSync } from "node:fs";
import { LIMITS } from "../../../protocol/limits.js";
import type { AgentLog } from "./agent-log.js";
import type { LogLine } from "./line.js";
import { byTime, inCausalOrder } from "./merge.js";

const CHUNK_BYTES = 1024 * 1024;
const FIELD = /"(?:(ts?)"\s*:\s*([-+.\deE]+)|agent"\s*:\s*("[^"]*"))/g;
const MAX_LINES_OF_A_MOMENT = 1000;

/**
 * Whether no time in the file ever goes back, and it has few enough agents to follow at once. It searches the text
 * without parsing it, so a nested field of the same name can only lead to a needless sort.
 */
export function isInOrder(path: string): boolean {
  const [buffer, descriptor] = [Buffer.allocUnsafe(CHUNK_BYTES), openSync(path, "r")];
  const latest: Record<string, number> = {};
  const agents = new Set<string | undefined>();
  try {
    for (let position = 0; ;) {
      const bytes = readSync(descriptor, buffer, 0, CHUNK_BYTES, position);
      const end = bytes < CHUNK_BYTES ? bytes : buffer.lastIndexOf("\n") + 1;
      // A packed file shows no times.
      if (end === 0 || (position > 0 && (latest.t ?? latest.ts) === undefined)) return bytes === 0;
      const text = buffer.toString("latin1", 0, end);
      for (let match; (match = FIELD.exec(text)) !== null;) {
        const [, field, time, agent] = match;
        const goesBack = field !== undefined && (latest[field] ?? 0) > (latest[field] = Number(time));
        if (goesBack || agents.add(agent).size > LIMITS.scanned_with_detectors) return false;
      }
      position += end;
    }
  } finally {
    FIELD.lastIndex = 0;
    closeSync(descriptor);
  }
}

/** Plays one agent's lines as they come, a moment at a time. */
export class InOrderPlayer {
  private moment: LogLine[] = [];

  constructor(
    private readonly log: AgentLog,
    private readonly file: string,
  ) {}

  add(line: LogLine): void {
    const [first] = this.moment;
    if (first !== undefined && (byTime(first, line) !== 0 || this.moment.length > MAX_LINES_OF_A_MOMENT)) this.flush();
    this.moment.push(line);
  }

  end(): void {
    if (this.moment.length > 0) this.flush();
    this.log.end();
  }

  private flush(): void {
    for (const { event, line } of inCausalOrder(this.moment)) this.log.add(event, this.file, line);
    this.moment = [];
  }
}
