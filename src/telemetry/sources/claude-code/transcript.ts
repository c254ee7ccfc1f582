import { basename } from "node:path";
import type { Item } from "../history-entry.js";
import type { SeenIds } from "../id-set.js";
import { Trail } from "../agent-timeline.js";
import { Assembly } from "./turn-assembler.js";
import { Conversation } from "./conversation.js";
import { type Fields, isFields, textOf, timeOf } from "./line.js";

/** Lines with no session id that Claude Code writes, sometimes as all that a file holds. */
const BARE_LINES = new Set(["summary", "file-history-snapshot"]);
/** More subagents than Claude Code runs at once. */
const MOST_SUBAGENTS = 24;
const REMEMBERED_LINES = 10_000;

export function isTranscriptLine({ type, message, sessionId, timestamp }: Fields): boolean {
  if (typeof type !== "string") return false;
  if (type === "user" || type === "assistant") return isFields(message) && (timestamp ?? sessionId) !== undefined;
  return typeof sessionId === "string" || BARE_LINES.has(type);
}

/** One Claude Code file: a main session, a subagent, or a main session with subagents inline. */
export class Transcript {
  private main: Assembly | undefined;
  private readonly subagents = new Map<string, Assembly>();
  /** Early versions give a subagent no id. Its lines are told from another's by their chain of parents. */
  private readonly chains = new Map<unknown, string>();
  private latestChain = "";
  private asksApproval = true;

  constructor(
    private readonly file: string,
    private readonly items: Item[],
    private readonly seen: SeenIds,
  ) {}

  /** Returns why the line is of no use, if it should have been. */
  read(fields: Fields, line: number): string | undefined {
    const { type, message, permissionMode } = fields;
    if (typeof permissionMode === "string") this.asksApproval = !/^(bypassPermissions|dontAsk)$/.test(permissionMode);
    if (typeof type !== "string") return "has no type";
    const speaks = type === "user" || type === "assistant";
    const compacts = type === "system" && fields.subtype === "compact_boundary";
    const at = timeOf(fields);
    if (Number.isNaN(at)) return speaks || compacts ? "has no valid timestamp" : undefined;
    if (speaks && !isFields(message)) return "has no message";
    if (isFields(message)) {
      if (!speaks && message.role !== undefined) return "has a message, but its type is neither user nor assistant";
      const { input_tokens, output_tokens } = isFields(message.usage) ? message.usage : {};
      if (typeof input_tokens === "string" || typeof output_tokens === "string") return "has a token count as text";
    }

    const assembly = fields.isSidechain === true ? this.subagentOf(fields, line) : this.mainOf(fields);
    assembly.conversation.asksApproval = this.asksApproval;
    if (compacts) assembly.compaction(fields, at, line);
    else if (speaks) assembly[type](fields, message as Fields, at, line);
    assembly.lastSign.at = at;
    assembly.lastSign.line = line;
    return undefined;
  }

  end(): void {
    for (const assembly of [...this.subagents.values(), this.main]) assembly?.end();
  }

  private mainOf(fields: Fields): Assembly {
    return (this.main ??= this.open("main", textOf(fields.sessionId) ?? basename(this.file)));
  }

  private subagentOf(fields: Fields, line: number): Assembly {
    const id = textOf(fields.agentId) ?? this.chainOf(fields, line);
    let assembly = this.subagents.get(id);
    if (assembly !== undefined) return assembly;
    if (this.subagents.size >= MOST_SUBAGENTS) {
      const [quietest] = [...this.subagents].sort(([, a], [, b]) => a.lastSign.line - b.lastSign.line);
      quietest?.[1].end();
      this.subagents.delete(quietest?.[0] ?? "");
    }
    assembly = this.open("subagent", `${textOf(fields.sessionId) ?? basename(this.file)}/${id}`);
    this.subagents.set(id, assembly);
    return assembly;
  }

  private chainOf({ uuid, parentUuid }: Fields, line: number): string {
    this.latestChain = parentUuid === null ? `${line}` : (this.chains.get(parentUuid) ?? this.latestChain);
    if (this.chains.size >= REMEMBERED_LINES) {
      for (const old of [...this.chains.keys()].slice(0, REMEMBERED_LINES / 2)) this.chains.delete(old);
    }
    this.chains.set(uuid, this.latestChain);
    return this.latestChain;
  }

  private open(name: "main" | "subagent", session: string): Assembly {
    const trail = new Trail({ file: this.file, name, subagent: name === "subagent" }, this.items);
    return new Assembly(new Conversation(trail, session), this.seen);
  }
}
