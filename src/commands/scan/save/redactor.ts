// Takes the text out of history. Each text becomes a hash, after the few words of it that a watchdog reads.
import { createHmac, randomBytes } from "node:crypto";
import { LRUCache } from "lru-cache";
import type { StepEvent } from "../../../protocol/telemetry.js";
import type { CallPattern, TripwireSpecs } from "../../../protocol/tripwires.js";
import type { HistoryEntry } from "../../../telemetry/sources/history-entry.js";
import { findCredentialKind, redactCredentials } from "../../../telemetry/tool-calls/credentials.js";
import { isDynamicPath } from "../../../telemetry/tool-calls/paths.js";
import { parseScript } from "../../../telemetry/tool-calls/shell-script.js";
import { isPathArgument, ParsedCall } from "../../../telemetry/tool-calls/tool-call.js";
import { formatShellCommand } from "../../../text/shell.js";
import { CallMatcher } from "../../../watchdog/tripwires/call-matcher.js";
import { type Classifier, classifyCommand, classifyLog, classifyResult, keywordsOf } from "./keywords.js";

/** What the user is told. Keep it true to the code below. */
export const STILL_HELD = [
  "times, line numbers, token counts and costs",
  "the names of agents, models, tools and their arguments, and of the scanned files",
  "working folders, and the paths of files that calls read, wrote or deleted, with any user name in them",
  "arguments that are true or false, and timeouts",
  'the few words that signals and your tripwires look for, such as "timed out", "sleep" or "git push"',
];

/** It has the form of a credential to a signal, and to nobody else. */
const MASKED_CREDENTIAL = "secret=masked-credential-0";
const NAME = /^[\p{L}\p{N}_.:@+*~$<>[\]/-]{0,100}$/u;
const TIMEOUT_ARGUMENT = /time_?out/i;
const PROGRAM_BY_ACCESS = { reads: "cat", writes: "tee", deletes: "rm" };

export class Redactor {
  /** It is never stored, so nobody can test a guess against a hash. */
  private readonly key = randomBytes(32);
  private readonly results = new LRUCache<string, string>({ max: 1000 });
  /** The tripwires' patterns that read a call's text. */
  private readonly matchers: CallMatcher[];

  constructor(tripwires: TripwireSpecs = {}) {
    this.matchers = Object.values(tripwires)
      .flatMap(({ call, except, unless_earlier }): CallPattern[] => [call, except ?? {}, unless_earlier ?? {}])
      .filter(({ command, args, regex }) => (command ?? args ?? regex) !== undefined)
      .map((pattern) => new CallMatcher(pattern));
  }

  redact({ agent, step, log, ...rest }: HistoryEntry): HistoryEntry {
    return {
      agent,
      ...this.fields(rest),
      step: step && this.step(step),
      log: log && { ...this.fields(log), message: this.text(log.message, classifyLog) },
    };
  }

  path(path: string): string {
    if (findCredentialKind(path, "") !== undefined) return (path.startsWith("/") ? "/" : "") + this.hash(path);
    // A word of a script that was taken for a path may be any text.
    return path.replace(/[^/\\]+/g, (part) =>
      NAME.test(part) ? part : (isDynamicPath(part) ? "$" : "") + this.hash(part),
    );
  }

  private step(step: StepEvent): StepEvent {
    const { tool_args, tool_result_summary: result, ...rest } = step;
    return {
      ...this.fields(rest),
      session_id: step.session_id && this.hash(step.session_id),
      trace_id: step.trace_id && this.hash(step.trace_id),
      call_id: step.call_id && this.hash(step.call_id),
      tool_name: step.tool_name && redactCredentials(step.tool_name),
      cwd: step.cwd && this.path(step.cwd),
      tool_args: tool_args && this.args(step),
      tool_result_summary: result && this.result(result),
    };
  }

  /** For fields that have no rule of their own, such as those of a later release: only figures and names stay. */
  private fields<T extends object>(fields: T): T {
    const redact = (value: unknown, key: string): unknown => {
      if (typeof value === "string") return this.name(value, key);
      if (Array.isArray(value)) return value.map((item) => redact(item, key));
      return typeof value === "object" && value !== null ? this.fields(value) : value;
    };
    return Object.fromEntries(Object.entries(fields).map(([key, value]) => [key, redact(value, key)])) as T;
  }

  private name(name: string, key = ""): string {
    return NAME.test(name) && findCredentialKind(name, key) === undefined ? name : this.hash(name);
  }

  private result(result: string): string {
    const hash = this.hash(result);
    const redacted = this.results.get(hash) ?? this.text(result, classifyResult);
    this.results.set(hash, redacted);
    return redacted;
  }

  private args(call: StepEvent): Record<string, unknown> {
    const entries = Object.entries(call.tool_args ?? {});
    return Object.fromEntries(entries.map(([key, value]) => [this.name(key), this.argument(call, key, value)]));
  }

  private argument(call: StepEvent, key: string, value: unknown): unknown {
    if (typeof value === "boolean" || value === null || value === undefined) return value;
    if (TIMEOUT_ARGUMENT.test(key) && typeof value !== "object" && /^[\d.]{1,12}$/.test(String(value))) return value;
    const hasCredential = new ParsedCall({ tool_args: { [key]: value } }, ".", ".").credential !== undefined;
    if (!hasCredential && isPathArgument(call.tool_name ?? "", key)) {
      if (typeof value === "string") return this.path(value);
      if (Array.isArray(value) && value.every((item) => typeof item === "string"))
        return value.map((path: string) => this.path(path));
    }
    const masked = hasCredential ? `${MASKED_CREDENTIAL}\n` : "";
    if (typeof value !== "string") return masked + this.hash(value);
    const classify: Classifier = (text) =>
      (key === "command" ? classifyCommand(text) : "") + this.tripwiresMatching(call, key, text);
    return this.text(value, classify, masked + (key === "command" ? this.fileCommands(value) : ""));
  }

  private tripwiresMatching(call: StepEvent, key: string, text: string): string {
    if (this.matchers.length === 0) return "";
    const cwd = call.cwd ?? ".";
    const parsed = new ParsedCall({ ...call, tool_args: { ...call.tool_args, [key]: text } }, cwd, cwd);
    return this.matchers.map((matcher) => matcher.operationsIn(parsed).length > 0).join();
  }

  /** A script that does to files what this one does, and nothing else. */
  private fileCommands(script: string): string {
    return parseScript(script)
      .flatMap(({ files }) => files)
      .map(([access, path]) => `${formatShellCommand([PROGRAM_BY_ACCESS[access], "--", this.path(path)])}\n`)
      .join("");
  }

  private text(text: string, classify: Classifier, prefix = ""): string {
    const hash = this.hash(text);
    const render = (keywords: string): string => prefix + (keywords === "" ? hash : `${keywords} ${hash}`);
    return render(redactCredentials(keywordsOf(text, classify, render)));
  }

  /** Equal values get equal hashes, in whatever order an object has its keys. */
  private hash(value: unknown): string {
    const json = JSON.stringify(value, (_key, item: unknown) =>
      typeof item === "object" && item !== null && !Array.isArray(item)
        ? Object.fromEntries(Object.entries(item).sort(([a], [b]) => (a < b ? -1 : 1)))
        : item,
    );
    return `x${createHmac("sha256", this.key).update(json).digest("hex").slice(0, 12)}`;
  }
}
