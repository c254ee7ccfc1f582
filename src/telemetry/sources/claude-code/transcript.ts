import { basename } from "node:path";
import type { HistoryItem } from "../history-entry.js";
import type { SeenIds } from "../seen-ids.js";
import type { Warn } from "../warnings.js";
import { AgentTimeline } from "../agent-timeline.js";
import { TurnAssembler } from "./turn-assembler.js";
import { Conversation } from "./conversation.js";
import { type LineFields, isObject, asString, timeOf } from "./line.js";

/** Line types that Claude Code writes without a session id. Some files hold nothing else. */
const SESSIONLESS_TYPES = new Set(["summary", "file-history-snapshot"]);
/** More subagents than Claude Code runs at once. */
const MAX_SUBAGENTS = 24;
const MAX_REMEMBERED_LINES = 10_000;

export function isTranscriptLine({ type, message, sessionId, timestamp }: LineFields): boolean {
  if (typeof type !== "string") return false;
  if (type === "user" || type === "assistant") return isObject(message) && (timestamp ?? sessionId) !== undefined;
  return typeof sessionId === "string" || SESSIONLESS_TYPES.has(type);
}

/** One Claude Code file: a main session, a subagent, or a main session with subagents inline. */
export class Transcript {
  private main: TurnAssembler | undefined;
  private readonly subagents = new Map<string, TurnAssembler>();
  /** Early versions give a subagent no id, so its lines are grouped by their chain of parents. Keyed by line uuid. */
  private readonly chains = new Map<unknown, string>();
  private latestChain = "";
  private asksApproval = true;

  constructor(
    private readonly file: string,
    private readonly items: HistoryItem[],
    private readonly seen: SeenIds,
    private readonly warn: Warn,
  ) {}

  /** Returns the reason if the line is invalid. Lines that are merely irrelevant are ignored. */
  read(fields: LineFields, line: number): string | undefined {
    const { type, message, permissionMode } = fields;
    if (typeof permissionMode === "string") this.asksApproval = !/^(bypassPermissions|dontAsk)$/.test(permissionMode);
    if (typeof type !== "string") return "has no type";
    const isMessage = type === "user" || type === "assistant";
    const isCompaction = type === "system" && fields.subtype === "compact_boundary";
    const at = timeOf(fields);
    if (Number.isNaN(at)) return isMessage || isCompaction ? "has no valid timestamp" : undefined;
    if (isMessage && !isObject(message)) return "has no message";
    if (isObject(message)) {
      if (!isMessage && message.role !== undefined) return "has a message, but its type is neither user nor assistant";
      const { input_tokens, output_tokens } = isObject(message.usage) ? message.usage : {};
      if (typeof input_tokens === "string" || typeof output_tokens === "string") return "has a token count as text";
    }

    const assembler = fields.isSidechain === true ? this.subagentOf(fields, line) : this.mainOf(fields);
    assembler.conversation.asksApproval = this.asksApproval;
    if (isCompaction) assembler.addCompaction(fields, at, line);
    else if (type === "user") assembler.addUserLine(fields, message as LineFields, at, line);
    else if (type === "assistant") assembler.addAssistantLine(fields, message as LineFields, at, line);
    assembler.lastActivity.at = at;
    assembler.lastActivity.line = line;
    return undefined;
  }

  end(): void {
    for (const assembler of [...this.subagents.values(), this.main]) assembler?.end();
  }

  private mainOf(fields: LineFields): TurnAssembler {
    return (this.main ??= this.open("main", asString(fields.sessionId) ?? basename(this.file)));
  }

  private subagentOf(fields: LineFields, line: number): TurnAssembler {
    const id = asString(fields.agentId) ?? this.chainOf(fields, line);
    let assembler = this.subagents.get(id);
    if (assembler !== undefined) return assembler;
    if (this.subagents.size >= MAX_SUBAGENTS) {
      const [leastRecent] = [...this.subagents].sort(([, a], [, b]) => a.lastActivity.line - b.lastActivity.line);
      leastRecent?.[1].end();
      this.subagents.delete(leastRecent?.[0] ?? "");
    }
    assembler = this.open("subagent", `${asString(fields.sessionId) ?? basename(this.file)}/${id}`);
    this.subagents.set(id, assembler);
    return assembler;
  }

  private chainOf({ uuid, parentUuid }: LineFields, line: number): string {
    this.latestChain = parentUuid === null ? `${line}` : (this.chains.get(parentUuid) ?? this.latestChain);
    if (this.chains.size >= MAX_REMEMBERED_LINES) {
      for (const old of [...this.chains.keys()].slice(0, MAX_REMEMBERED_LINES / 2)) this.chains.delete(old);
    }
    this.chains.set(uuid, this.latestChain);
    return this.latestChain;
  }

  private open(name: "main" | "subagent", session: string): TurnAssembler {
    const timeline = new AgentTimeline({ file: this.file, name, subagent: name === "subagent" }, this.items);
    return new TurnAssembler(new Conversation(timeline, session), this.seen);
  }
}
