import type { SeenIds } from "../seen-ids.js";
import type { TranscriptCall, Conversation, TranscriptResult, TranscriptTurn } from "./conversation.js";
import {
  asAmount,
  blocksOf,
  contextTokensOf,
  type LineFields,
  isObject,
  reportedDurationOf,
  summariseResult,
  asString,
  estimateTokens,
} from "./line.js";

const INTERRUPTION = "[Request interrupted by user";
/** An `output_tokens` below this share of the estimate is a placeholder, written at the start of the stream. */
const MIN_PLAUSIBLE_TOKEN_SHARE = 0.5;
/** No real turn has this many calls and results. The limit keeps a damaged file from exhausting memory. */
const MAX_PARTS_PER_TURN = 2000;

interface PendingTurn extends TranscriptTurn {
  estimatedTokens: number;
  uuids: unknown[];
  /** Its calls and results in order. A call may be answered while the message is still coming in. */
  parts: (TranscriptCall | TranscriptResult)[];
  hasResult: boolean;
}

/** Assembles one agent's lines into turns, since a turn spans several lines, and drops duplicates. */
export class TurnAssembler {
  readonly lastActivity = { at: -Infinity, line: 0 };
  private pending: PendingTurn | undefined;
  private repeatedTurn: string | undefined;
  private afterCompactBoundary = false;

  constructor(
    readonly conversation: Conversation,
    private readonly seen: SeenIds,
  ) {}

  addAssistantLine(fields: LineFields, message: LineFields, at: number, line: number): void {
    if (message.model === "<synthetic>") {
      if (fields.isApiErrorMessage !== true || !this.isNew(fields, at)) return;
      this.flush();
      return this.conversation.stop(at, line, "API error");
    }
    this.afterCompactBoundary = false;
    const id = asString(message.id) ?? asString(fields.requestId) ?? asString(fields.uuid) ?? `${at}/${line}`;
    const pending =
      this.pending?.id === id && this.pending.parts.length < MAX_PARTS_PER_TURN
        ? this.pending
        : this.beginTurn(id, at, line);
    if (pending !== undefined && fields.uuid !== undefined) {
      if (pending.uuids.includes(fields.uuid)) return;
      if (pending.uuids.length < MAX_PARTS_PER_TURN) pending.uuids.push(fields.uuid);
    }
    for (const block of blocksOf(message.content)) {
      if (pending !== undefined) pending.estimatedTokens += estimateTokens(block);
      if (block.type !== "tool_use" || typeof block.id !== "string" || !this.seen.add("call", block.id)) continue;
      const args = isObject(block.input) ? block.input : {};
      const call = { id: block.id, tool: asString(block.name) ?? "unknown", args, cwd: asString(fields.cwd), at, line };
      if (pending === undefined) this.conversation.addCall(call);
      else pending.parts.push(call);
    }
    if (pending === undefined) return this.conversation.resumeAt(at);
    if (!pending.hasResult) pending.at = Math.max(pending.at, at);
    pending.model ??= asString(message.model);
    pending.stopReason = asString(message.stop_reason) ?? pending.stopReason;
    if (!isObject(message.usage)) return;
    pending.contextTokens = contextTokensOf(message.usage) || pending.contextTokens;
    pending.outputTokens = Math.max(pending.outputTokens, asAmount(message.usage.output_tokens) ?? 0);
  }

  addUserLine(fields: LineFields, message: LineFields, at: number, line: number): void {
    const blocks = blocksOf(message.content);
    let hasResults = false;
    for (const block of blocks) {
      if (block.type !== "tool_result" || typeof block.tool_use_id !== "string") continue;
      hasResults = true;
      this.addResult(block.tool_use_id, block, fields, at, line);
    }
    if (hasResults) return;
    // Claude Code adds lines of its own between the results of one turn, such as a skill's text.
    if (fields.isMeta === true && this.pending?.hasResult === true && at - this.lastActivity.at < 1) return;
    this.flush();
    if (fields.isCompactSummary === true) {
      // Early versions write the summary with no boundary before it.
      if (!this.afterCompactBoundary) this.addCompaction(fields, at, line);
      this.afterCompactBoundary = false;
    } else if (asString(blocks[0]?.text)?.startsWith(INTERRUPTION) !== true) {
      this.conversation.addPrompt(at, line);
    } else if (this.isNew(fields, at)) {
      this.conversation.stop(at, line);
    }
  }

  addCompaction(fields: LineFields, at: number, line: number): void {
    this.flush();
    this.afterCompactBoundary = true;
    if (!this.isNew(fields, at)) return this.conversation.resumeAt(at);
    const { trigger, preTokens, postTokens, durationMs } = isObject(fields.compactMetadata)
      ? fields.compactMetadata
      : {};
    const duration_ms = asAmount(durationMs);
    this.conversation.addCompaction({
      at,
      line,
      // Without a boundary line, nothing shows that the time before the summary was work.
      manual: trigger === "manual" || fields.type !== "system",
      tokensBefore: asAmount(preTokens),
      tokensAfter: asAmount(postTokens),
      duration_s: duration_ms === undefined ? undefined : duration_ms / 1000,
    });
  }

  end(): void {
    this.flush();
    this.conversation.end(this.lastActivity);
  }

  /** Undefined for a turn that was already read. */
  private beginTurn(id: string, at: number, line: number): PendingTurn | undefined {
    this.flush();
    if (this.seen.add("turn", id)) {
      return (this.pending = {
        id,
        at,
        line,
        model: undefined,
        stopReason: undefined,
        contextTokens: undefined,
        outputTokens: 0,
        estimatedTokens: 0,
        uuids: [],
        parts: [],
        hasResult: false,
      });
    }
    if (id !== this.repeatedTurn) this.conversation.iteration++;
    this.repeatedTurn = id;
    return undefined;
  }

  private addResult(id: string, block: LineFields, fields: LineFields, at: number, line: number): void {
    const { pending } = this;
    if (!this.seen.add("result", id)) return pending === undefined ? this.conversation.resumeAt(at) : undefined;
    const summary = summariseResult(block.content);
    const result = { id, at, line, summary, failed: block.is_error === true, reported_s: reportedDurationOf(fields) };
    if (pending === undefined) return this.conversation.addResult(result);
    pending.hasResult = true;
    if (pending.parts.push(result) > MAX_PARTS_PER_TURN) this.flush();
  }

  private flush(): void {
    const { pending, conversation } = this;
    if (pending === undefined) return;
    this.pending = undefined;
    const estimate = Math.round(pending.estimatedTokens);
    if (pending.outputTokens < MIN_PLAUSIBLE_TOKEN_SHARE * estimate) pending.outputTokens = estimate;
    conversation.addTurn(pending, pending.parts.length > 0);
    for (const part of pending.parts) {
      if ("tool" in part) conversation.addCall(part);
      else conversation.addResult(part);
    }
  }

  private isNew({ uuid, type }: LineFields, at: number): boolean {
    return this.seen.add("other", `${asString(uuid) ?? asString(type)}/${at}`);
  }
}
