import { InputError } from "../../protocol/errors.js";
import { duration } from "../../text/value-codecs.js";

/**
 * Parses a duration since the start, or a clock time such as `12:34` or `1:02:03`.
 * Rounds to milliseconds, like records.
 */
export function parseTimeFlag(flag: string, text: string): number {
  const [clockTime, hours = 0, minutes, seconds] =
    /^\s*(?:(\d+):(?=[0-5]\d:))?(\d+):([0-5]\d(?:\.\d+)?)\s*$/.exec(text) ?? [];
  const parsed = duration.safeParse(clockTime === undefined ? text : `${hours}h${minutes}m${seconds}s`);
  if (parsed.success) return Math.round(parsed.data * 1000) / 1000;
  throw new InputError(`${flag}: ${parsed.error.issues[0]?.message}. A time such as 23:10 will do too.`);
}
