// Schemas for durations, ranges, shares and choices, as people type them.
// Each is a codec: `parse` turns a file's text into a value, and `encode` turns the value back.
import { z } from "zod";
import { formatDuration, quote } from "./format.js";
import { canonical, suggest } from "./names.js";

const UNITS_MS: [RegExp, number][] = [
  [/^(ms|msecs?|milliseconds?)$/i, 1],
  [/^(s|secs?|seconds?)$/i, 1000],
  [/^(m|mins?|minutes?)$/i, 60_000],
  [/^(h|hrs?|hours?)$/i, 3_600_000],
  [/^(d|days?)$/i, 86_400_000],
];
const DURATION_PART = /\s*(\d+(?:\.\d+)?|\.\d+)\s*([a-z]*)/giy;
const DECIMAL = /^[-+]?(\d+(\.\d*)?|\.\d+)$/;
export const NUMBER = /^[-+]?(\d+(_\d{3})*(\.\d*)?|\.\d+)([eE][-+]?\d+)?$/;
const MAX_VALUE_LENGTH = 100;

/** A value, or why the text is not one. */
type ParseResult<T> = { value: T } | { problem: string };

function readDuration(text: string): ParseResult<number> {
  const refuse = (cause: string): ParseResult<number> => ({ problem: `${quote(text)} ${cause}` });
  if (/^0+(\.0+)?$/.test(text)) return { value: 0 };
  if (/^-\s*[\d.]/.test(text)) return refuse("is negative; a duration is 0s or more");
  if (DECIMAL.test(text)) return refuse(`has no unit; write ${text}s for seconds or ${text}m for minutes`);
  if (/\d,\d/.test(text))
    return refuse("has a comma; write a point for decimals, as in 1.5m, and nothing for thousands");
  const parts = [...text.matchAll(DURATION_PART)];
  if (parts.length === 0 || parts.map(([part]) => part).join("") !== text) {
    return refuse("is not a duration; write one such as 90s, 1m30s or 1.5h");
  }
  let total_ms = 0;
  let previous_ms = Infinity;
  for (const [, amount, unit = ""] of parts) {
    if (unit === "") return refuse(`has no unit after ${amount}; add ms, s, m, h or d`);
    const unit_ms = UNITS_MS.find(([spelling]) => spelling.test(unit))?.[1];
    if (unit_ms === undefined) return refuse(`has the unknown unit ${quote(unit)}; use ms, s, m, h or d`);
    if (unit_ms >= previous_ms)
      return refuse("has its units out of order; write each once, largest first, as in 1h30m");
    total_ms += Number(amount) * unit_ms;
    previous_ms = unit_ms;
  }
  // Rounded to a microsecond, so that 1.1h and 66m are the same number.
  return { value: Math.round(total_ms * 1000) / 1e6 };
}

function readCount(text: string): ParseResult<number> {
  if (/^\d{1,15}$/.test(text)) return { value: Number(text) };
  return { problem: `${quote(text)} is not a count; write a whole number such as 12, or a range such as 4..12` };
}

function readShare(text: string): ParseResult<number> {
  const percent = text.endsWith("%");
  const digits = percent ? text.slice(0, -1).trim() : text;
  if (!/^(\d+(\.\d*)?|\.\d+)(e-\d+)?$/.test(digits)) {
    return { problem: `${quote(text)} is not a share; write one such as 12.5% or 0.125` };
  }
  // Dividing leaves noise in the last digit, and 0.35% must equal 0.0035.
  const value = percent ? Number((Number(digits) / 100).toPrecision(15)) : Number(digits);
  if (value <= 1) return { value };
  const hint = !percent && value <= 100 ? `write ${digits}% if that is what you mean` : "write 0% to 100%";
  return { problem: `${quote(text)} is more than the whole; ${hint}` };
}

const TIMESTAMP =
  /^(\d{4})-(\d\d?)-(\d\d?)(?:(?:T|\s+)(\d\d?):(\d\d)(?::(\d\d)([.,]\d+)?)?\s*(Z|UTC|GMT)?\s*(?:([-+\u2212])(\d\d?)(?::?(\d\d))?)?)?$/i;

/** A time with no zone is refused: a log's times are in UTC and a person's are local, so either guess is often wrong. */
function readTimestamp(text: string): ParseResult<string> {
  const refuse = (cause: string): ParseResult<string> => ({ problem: `${quote(text)} ${cause}` });
  const match = TIMESTAMP.exec(text);
  if (match === null) return refuse("is not a date and time; write one such as 2026-02-13T03:11:50Z");
  const [, year, month, day, hour, minute, second, fraction = "", utc, sign, offsetHours = 0, offsetMinutes = 0] =
    match;
  if (hour === undefined) return refuse(`has no time of day; write one such as ${text}T09:00:00Z`);
  if (utc === undefined && sign === undefined) {
    return refuse("has no time zone; add Z for UTC, which scan prints, or an offset such as +01:00");
  }
  const two = (digits = "0"): string => digits.padStart(2, "0");
  const written = `${year}-${two(month)}-${two(day)}T${two(hour)}:${minute}:${two(second)}`;
  const asUtc = new Date(`${written}${fraction.replace(",", ".")}Z`);
  const offset_min = (sign === "+" ? 1 : -1) * (Number(offsetHours) * 60 + Number(offsetMinutes));
  // Date takes 30 February for a day in March.
  const exists = !Number.isNaN(asUtc.getTime()) && asUtc.toISOString().startsWith(written);
  if (!exists) return refuse("is not in the calendar; write year-month-day, and hours from 0 to 23");
  if (Math.abs(offset_min) > 14 * 60 || Number(offsetMinutes) > 59)
    return refuse("has an offset that no time zone has");
  return { value: new Date(asUtc.getTime() - offset_min * 60_000).toISOString() };
}

function rangeOf(
  readEnd: (text: string) => ParseResult<number>,
): (text: string) => ParseResult<{ min: number; max: number }> {
  return (text) => {
    const ends = text.split("..").map((end) => end.trim());
    const [first = "", last = first] = ends;
    if (ends.length > 2 || first === "" || last === "" || last.startsWith(".") || /\w\s*(-|–|…|to\b)\s*\d/.test(text)) {
      return { problem: `${quote(text)} is not a range; write its two ends with two dots between them, as in A..B` };
    }
    const [min, max] = [readEnd(first), readEnd(last)];
    if ("problem" in min) return min;
    if ("problem" in max) return max;
    if (min.value > max.value) return { problem: `${quote(text)} runs backwards; write ${last}..${first}` };
    return { value: { min: min.value, max: max.value } };
  };
}

/** Durations are kept to a microsecond, and `formatDuration` rounds to a millisecond. */
function encodeDuration(seconds: number): string {
  return Math.round(seconds * 1000) / 1000 === seconds ? formatDuration(seconds) : `${seconds.toFixed(6)}s`;
}

type TextCodec<T> = z.ZodType<T, string | number>;

function textCodec<T>(
  what: string,
  output: z.ZodType<T, T>,
  read: (text: string) => ParseResult<T>,
  encode: (value: T) => string | number,
): TextCodec<T> {
  const decode = (input: string | number, context: z.core.ParsePayload): T => {
    const text = String(input).trim();
    const result = text.length > MAX_VALUE_LENGTH ? { problem: `${quote(text)} is not ${what}` } : read(text);
    if ("value" in result) return result.value;
    context.issues.push({ code: "custom", message: result.problem, input });
    return z.NEVER;
  };
  const input = z.union([z.string(), z.number()], { error: `must be ${what}` });
  return z.codec(input, output, { decode, encode }).describe(what);
}

function rangeCodec(
  what: string,
  readEnd: (text: string) => ParseResult<number>,
  encodeEnd: (value: number) => string,
): TextCodec<{ min: number; max: number }> {
  return textCodec(what, z.object({ min: z.number(), max: z.number() }), rangeOf(readEnd), ({ min, max }) =>
    min === max ? encodeEnd(min) : `${encodeEnd(min)}..${encodeEnd(max)}`,
  );
}

/** Text such as `90s`, `1m30s` or `5 min`, to seconds. */
export const duration = textCodec("a duration such as 90s or 5m", z.number(), readDuration, encodeDuration);
export const durationRange = rangeCodec("a duration or a range such as 2m..40m", readDuration, encodeDuration);
export const countRange = rangeCodec("a whole number or a range such as 4..12", readCount, String);
export const share = textCodec("a share such as 70% or 0.7", z.number(), readShare, Number);

/** A date and time with its zone, to ISO 8601 in UTC. */
export const timestamp = textCodec("a date and time such as 2026-02-13T03:11:50Z", z.string(), readTimestamp, String);

/** Takes one of `options` in any spelling, and gives it as `options` spells it. */
export function choice<const T extends string>(options: readonly T[]): TextCodec<T> {
  const read = (text: string): ParseResult<T> => {
    const value = canonical(text, options);
    return value === undefined ? { problem: `${quote(text)} is unknown; ${suggest(text, options)}` } : { value };
  };
  return textCodec(`one of ${options.join(", ")}`, z.custom<T>(), read, String).meta({ examples: [...options] });
}

/** Reads a number that YAML left as text, because it is in quotes or has _ between its thousands. */
export function parseNumber(text: string): number | undefined {
  return NUMBER.test(text) ? Number(text.replaceAll("_", "")) : undefined;
}

/** Reads true, yes and on, and false, no and off. */
export function parseBoolean(text: string): boolean | undefined {
  const word = text.trim().toLowerCase();
  if (["true", "yes", "on"].includes(word)) return true;
  return ["false", "no", "off"].includes(word) ? false : undefined;
}
