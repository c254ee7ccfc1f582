import { LIMITS } from "../../protocol/limits.js";
import { isWithinDepth, parseJson } from "../../text/json.js";

/** Anyone who can reach the server may have written it. Undefined unless it is JSON of a sane depth. */
export function readJson(text: string): unknown {
  const value = parseJson(text);
  return isWithinDepth(LIMITS.message_nesting, value) ? value : undefined;
}
