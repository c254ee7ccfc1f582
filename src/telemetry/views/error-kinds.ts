// Classifies errors by the standard wording of HTTP, JSON-RPC, NATS, git and agent harnesses.
import { LRUCache } from "lru-cache";

export const DENIAL = /denied|not (allowed|permitted)|requested permissions|requires approval|ToolUse hook blocked/i;

/** The first pattern that matches wins. */
const ERROR_PATTERNS = {
  // A person stopped the call, or the client cancelled it because one beside it had failed.
  interrupted: /^(<\w+>|\[)?((request )?interrupted|cancell?ed\b|sibling tool call|the user doesn't want to)/i,
  unknown_tool: /no such tool|unknown tool|tool .{0,80}not found|-32601\b/i,
  schema: /-32602\b|input validation error|\b422 unprocessable/i,
  bad_arguments: /InputValidationError|unexpected (keyword )?(parameter|argument)/i,
  stale_file:
    /string to replace not found|modified since (it was )?read|patch (does not|failed to) apply|failed to find .{0,20}lines/i,
  timeout: /timed out|\bETIMEDOUT\b|deadline exceeded|gateway time-?out/i,
  disconnected:
    /-32000\b|(connection|transport) (closed|reset|refused|lost)|not connected|socket hang up|session (not found|expired)|disconnected|\bE(CONNRESET|CONNREFUSED|PIPE)\b/i,
  rate_limit: /\b429\b|too many requests|rate.?(limit|exceeded)|quota exceeded|throttl/i,
  forbidden: /\b40[13]\b|forbidden|unauthori[sz]ed|not accessible by/i,
  unavailable: /\b(50[023]|529)\b|overloaded|unavailable|no healthy upstream/i,
  denied: DENIAL,
};

export type ErrorKind = keyof typeof ERROR_PATTERNS | "malformed" | "other";
export const ERROR_KINDS = [...Object.keys(ERROR_PATTERNS), "malformed", "other"] as ErrorKind[];

export const PROVIDER_ERROR = /\bAPI ?error\b|\boverloaded/i;
export const WRITE_CONFLICT =
  /wrong last sequence|(version|revision|write) conflict|precondition failed|has been modified/i;
export const STORE_ERROR =
  /\b(KV|store|bucket|database|nats)\b.*(no respon(ders|se)|timed out|timeout|unavailable|refused)/i;
export const FAILED_CHECK = /\b(validation|checks?|tests?|assertion) failed|\bAssertionError\b|^FAIL\b/i;
/** A client logs a failed MCP call only when the connection is at fault, and names the protocol or the tool. */
export const MCP_ERROR = /MCP error|^mcp__/;
/** A guard's line about a call that it stopped: the tool, then why. */
export const BLOCKED_CALL = /^blocked a call to ([^\s:]+):? ?(.*)/is;
export const MENTIONS_CREDENTIAL = /credential|secret|\b(API|private) key\b/i;
/** A reply that starts as JSON and continues as a proxy's HTML error page. */
const HTML_IN_JSON = /^\s*[{[].*<(!doctype )?html/is;

/** Only the start of an error is classified, because later program output may contain any word. */
const MAX_CLASSIFIED_LENGTH = 200;
const cache = new LRUCache<string, ErrorKind>({ max: 1000 });

export function classifyError(summary = ""): ErrorKind {
  const start = summary.slice(0, MAX_CLASSIFIED_LENGTH);
  let kind = cache.get(start);
  if (kind !== undefined) return kind;
  kind = (Object.entries(ERROR_PATTERNS).find(([, pattern]) => pattern.test(start))?.[0] ?? "other") as ErrorKind;
  cache.set(start, kind);
  return kind;
}

/**
 * Whether JSON contains HTML outside its strings. Failing to parse is not enough: a summary may be truncated anywhere.
 */
export function isMalformed(summary = ""): boolean {
  if (!HTML_IN_JSON.test(summary)) return false;
  const outsideStrings = summary.replace(/"(?:[^"\\]|\\.)*(?:"|\\?$)/gs, "");
  return HTML_IN_JSON.test(outsideStrings);
}
