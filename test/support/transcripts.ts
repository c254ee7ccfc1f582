// Writes transcripts as Claude Code does, and scans them.
import { randomUUID } from "node:crypto";
import { loadInputs } from "../../src/config/inputs.js";
import type { HistoryEntry } from "../../src/telemetry/sources/history-entry.js";
import { findFiles } from "../../src/telemetry/sources/files.js";
import { readHistory } from "../../src/telemetry/sources/read-history.js";
import { scanFiles } from "../../src/commands/scan/scan.js";
import { scratchFile } from "./runs.js";

export const START = Date.parse("2026-03-02T09:00:00Z") / 1000;

interface TurnOptions {
  took?: number;
  tokens?: number;
  stop?: string | null;
}
interface CallOptions extends TurnOptions {
  runs?: number;
  fails?: boolean;
  adds?: number;
  own?: object;
}

export class Session {
  readonly lines: object[] = [];
  now = START;
  context = 20_000;
  private parentUuid: string | null = null;

  constructor(private readonly common: object = {}) {}

  get text() {
    return this.lines.map((line) => `${JSON.stringify(line)}\n`).join("");
  }

  save(name = "session.jsonl") {
    return scratchFile(name, this.text);
  }

  line(type: string, fields: object, after_s = 0) {
    const [uuid, { parentUuid }] = [randomUUID(), this];
    const timestamp = new Date((this.now += after_s) * 1000).toISOString();
    this.lines.push({
      parentUuid,
      isSidechain: false,
      sessionId: "s",
      ...this.common,
      type,
      ...fields,
      uuid,
      timestamp,
    });
    this.parentUuid = uuid;
    return this;
  }

  prompt(after_s = 0, content = "Mend the build.", fields = {}) {
    return this.line("user", { message: { role: "user", content }, ...fields }, after_s);
  }

  /** One line for each block, and the usage on every one. */
  turn(blocks: object[], { took = 5, tokens = 150, stop = null }: TurnOptions = {}) {
    const usage = { input_tokens: 4, cache_creation_input_tokens: 96, cache_read_input_tokens: this.context - 100 };
    const message = {
      id: randomUUID(),
      model: "claude",
      stop_reason: stop,
      usage: { ...usage, output_tokens: tokens },
    };
    for (const block of blocks)
      this.line("assistant", { message: { ...message, content: [block] } }, took / blocks.length);
    return this;
  }

  answer(options: TurnOptions = {}) {
    return this.turn([{ type: "text", text: "Done." }], { stop: "end_turn", ...options });
  }

  result(id: string, content: unknown, { runs = 1, fails = false, adds = 400, own }: CallOptions = {}) {
    this.context += adds;
    const block = { type: "tool_result", tool_use_id: id, content, is_error: fails };
    return this.line("user", { message: { role: "user", content: [block] }, toolUseResult: own }, runs);
  }

  /** With no `content`, the call stays open. */
  call(name: string, input: object, content?: unknown, options: CallOptions = {}) {
    const id = randomUUID();
    this.turn([{ type: "text", text: "Next." }, use(id, name, input)], options);
    return content === undefined ? this : this.result(id, content, options);
  }

  /** Ordinary calls, all different, of 6 s each. */
  work(calls: number) {
    return this.times(calls, () => this.call("Bash", { command: `make ${randomUUID()}` }, "ok"));
  }

  progress(data: object, parentToolUseID: string, after_s = 0) {
    return this.line("progress", { data, parentToolUseID }, after_s);
  }

  /** A request that fails, and that the client tries again. */
  apiError(after_s: number, error: object = { status: 529 }) {
    return this.line("system", { subtype: "api_error", error }, after_s);
  }

  /** What the client writes in place of a reply when it gives up. */
  errorReply(text: string, after_s = 1) {
    const message = { model: "<synthetic>", content: [{ type: "text", text }] };
    return this.line("assistant", { message, isApiErrorMessage: true }, after_s);
  }

  compact(leaves: number, trigger = "auto", after_s = 90) {
    this.line(
      "system",
      { subtype: "compact_boundary", compactMetadata: { trigger, preTokens: this.context } },
      after_s,
    );
    this.context = leaves;
    return this.prompt(0, "The story so far.", { isCompactSummary: true });
  }

  times(count: number, action: (round: number) => unknown) {
    for (let round = 0; round < count; round++) action(round);
    return this;
  }
}

export const use = (id: string, name: string, input: object = {}) => ({ type: "tool_use", id, name, input });

export const session = () => new Session().prompt();

export const unattended = () => new Session({ permissionMode: "bypassPermissions" }).prompt();

export async function read(...paths: string[]) {
  const entries: HistoryEntry[] = [];
  const reading = await readHistory(findFiles(paths), (items) => {
    for (const item of items) if (!("ended" in item)) entries.push(item);
  });
  const steps = (type: string) => entries.flatMap(({ step }) => (step?.event_type === type ? step : []));
  return { ...reading, entries, steps };
}

export function scan(path: string, watchdog = "default", baseline?: string) {
  const load = (name: string) => loadInputs({ scenario: "healthy", watchdog: name });
  const options = { paths: [path], watchdog: load(watchdog), baseline: baseline ? load(baseline) : undefined };
  return scanFiles(findFiles([path]), options);
}
