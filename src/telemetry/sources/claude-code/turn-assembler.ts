import type { SeenIds } from "../id-set.js";
import type { Call, Conversation, Result, Turn } from "./conversation.js";
import {
  amountOf,
  blocksOf,
  contextOf,
  type Fields,
  isFields,
  ownTimeOf,
  summaryOf,
  textOf,
  tokensOf,
} from "./line.js";

const INTERRUPTION = "[Request interrupted by user";
/** `output_tokens` under this share of what the text needs is a placeholder from the start of the stream. */
const LEAST_BELIEVABLE = 0.5;
/** No real turn has this many calls and results. It keeps a damaged file from filling the memory. */
const MOST_PARTS = 2000;

interface Draft extends Turn {
  estimatedTokens: number;
  uuids: unknown[];
  /** Its calls and results in order. A call may be answered while the message is still coming in. */
  parts: (Call | Result)[];
  answered: boolean;
}

/** Puts one agent's lines together, since a turn spans several, and drops those that were read before. */
export class Assembly {
  readonly lastSign = { at: -Infinity, line: 0 };
  private draft: Draft | undefined;
  private repeatedTurn: string | undefined;
  private boundaryIsLast = false;

  constructor(
    readonly conversation: Conversation,
    private readonly seen: SeenIds,
  ) {}

  assistant(fields: Fields, message: Fields, at: number, line: number): void {
    if (message.model === "<synthetic>") {
      if (fields.isApiErrorMessage !== true || !this.isNew(fields, at)) return;
      this.flush();
      return this.conversation.stop(at, line, "API error");
    }
    this.boundaryIsLast = false;
    const id = textOf(message.id) ?? textOf(fields.requestId) ?? textOf(fields.uuid) ?? `${at}/${line}`;
    const draft = this.draft?.id === id && this.draft.parts.length < MOST_PARTS ? this.draft : this.begin(id, at, line);
    if (draft !== undefined && fields.uuid !== undefined) {
      if (draft.uuids.includes(fields.uuid)) return;
      if (draft.uuids.length < MOST_PARTS) draft.uuids.push(fields.uuid);
    }
    for (const block of blocksOf(message.content)) {
      if (draft !== undefined) draft.estimatedTokens += tokensOf(block);
      if (block.type !== "tool_use" || typeof block.id !== "string" || !this.seen.add("call", block.id)) continue;
      const args = isFields(block.input) ? block.input : {};
      const call = { id: block.id, tool: textOf(block.name) ?? "unknown", args, cwd: textOf(fields.cwd), at, line };
      if (draft === undefined) this.conversation.call(call);
      else draft.parts.push(call);
    }
    if (draft === undefined) return this.conversation.resumeAt(at);
    if (!draft.answered) draft.at = Math.max(draft.at, at);
    draft.model ??= textOf(message.model);
    draft.stopReason = textOf(message.stop_reason) ?? draft.stopReason;
    if (!isFields(message.usage)) return;
    draft.context = contextOf(message.usage) || draft.context;
    draft.outputTokens = Math.max(draft.outputTokens, amountOf(message.usage.output_tokens) ?? 0);
  }

  user(fields: Fields, message: Fields, at: number, line: number): void {
    const blocks = blocksOf(message.content);
    let answers = false;
    for (const block of blocks) {
      if (block.type !== "tool_result" || typeof block.tool_use_id !== "string") continue;
      answers = true;
      this.result(block.tool_use_id, block, fields, at, line);
    }
    if (answers) return;
    // Claude Code adds lines of its own between the results of one turn, such as a skill's text.
    if (fields.isMeta === true && this.draft?.answered === true && at - this.lastSign.at < 1) return;
    this.flush();
    if (fields.isCompactSummary === true) {
      // Early versions write the summary with no boundary before it.
      if (!this.boundaryIsLast) this.compaction(fields, at, line);
      this.boundaryIsLast = false;
    } else if (textOf(blocks[0]?.text)?.startsWith(INTERRUPTION) !== true) {
      this.conversation.prompt(at, line);
    } else if (this.isNew(fields, at)) {
      this.conversation.stop(at, line);
    }
  }

  compaction(fields: Fields, at: number, line: number): void {
    this.flush();
    this.boundaryIsLast = true;
    if (!this.isNew(fields, at)) return this.conversation.resumeAt(at);
    const { trigger, preTokens, postTokens, durationMs } = isFields(fields.compactMetadata)
      ? fields.compactMetadata
      : {};
    const took_ms = amountOf(durationMs);
    this.conversation.compact({
      at,
      line,
      // With no boundary, nothing says that the time before the summary was work.
      manual: trigger === "manual" || fields.type !== "system",
      before: amountOf(preTokens),
      after: amountOf(postTokens),
      took_s: took_ms === undefined ? undefined : took_ms / 1000,
    });
  }

  end(): void {
    this.flush();
    this.conversation.end(this.lastSign);
  }

  /** Undefined for a turn that was read before. */
  private begin(id: string, at: number, line: number): Draft | undefined {
    this.flush();
    if (this.seen.add("turn", id)) {
      return (this.draft = {
        id,
        at,
        line,
        model: undefined,
        stopReason: undefined,
        context: undefined,
        outputTokens: 0,
        estimatedTokens: 0,
        uuids: [],
        parts: [],
        answered: false,
      });
    }
    if (id !== this.repeatedTurn) this.conversation.iteration++;
    this.repeatedTurn = id;
    return undefined;
  }

  private result(id: string, block: Fields, fields: Fields, at: number, line: number): void {
    const { draft } = this;
    if (!this.seen.add("result", id)) return draft === undefined ? this.conversation.resumeAt(at) : undefined;
    const summary = summaryOf(block.content);
    const result = { id, at, line, summary, failed: block.is_error === true, own_s: ownTimeOf(fields) };
    if (draft === undefined) return this.conversation.result(result);
    draft.answered = true;
    if (draft.parts.push(result) > MOST_PARTS) this.flush();
  }

  private flush(): void {
    const { draft, conversation } = this;
    if (draft === undefined) return;
    this.draft = undefined;
    const estimate = Math.round(draft.estimatedTokens);
    if (draft.outputTokens < LEAST_BELIEVABLE * estimate) draft.outputTokens = estimate;
    conversation.turn(draft, draft.parts.length > 0);
    for (const part of draft.parts) {
      if ("tool" in part) conversation.call(part);
      else conversation.result(part);
    }
  }

  private isNew({ uuid, type }: Fields, at: number): boolean {
    return this.seen.add("other", `${textOf(uuid) ?? textOf(type)}/${at}`);
  }
}
