import { LIMITS } from "../../protocol/limits.js";
import { isWithinDepth, parseJson } from "../../text/json.js";

/** Parses untrusted text, since any client can publish. Undefined unless it is JSON within the nesting limit. */
export function readJson(text: string): unknown {
  const value = parseJson(text);
  return isWithinDepth(LIMITS.message_nesting, value) ? value : undefined;
}
