import type { z } from "zod";
import { quote } from "./format.js";

/** A result as it is printed and stored. */
export const asJson = (result: object): string => `${JSON.stringify(result, null, 2)}\n`;

/** A stored file's value, with or without a byte order mark. Throws when it is not JSON. */
export const parseJsonBytes = (bytes: Uint8Array): unknown => JSON.parse(new TextDecoder().decode(bytes));

/** Undefined when the text is not JSON. */
export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** Describes the first mismatch between a stored value and its schema. */
export function firstSchemaProblem(value: unknown, schema: z.ZodType): string | undefined {
  const issue = schema.safeParse(value, { reportInput: true }).error?.issues[0];
  if (issue === undefined) return undefined;
  const path = issue.path.join(".").replace(/\p{Cc}/gu, "?");
  if (issue.input === undefined) return `${path} is missing`;
  return `${path} is ${describeValue(issue.input)}, and must be ${describeExpected(issue)}`;
}

function describeValue(value: unknown): string {
  if (typeof value === "string") return quote(value);
  if (Array.isArray(value)) return "a list";
  return value instanceof Object ? "a map" : JSON.stringify(value);
}

function describeExpected(issue: z.core.$ZodIssue): string {
  if (issue.code === "invalid_value") return `one of ${issue.values.join(", ")}`;
  if (issue.code !== "invalid_type") return "something else";
  return issue.expected === "number" ? "a number" : `of the type ${issue.expected}`;
}

/** Whether `value` is nested at most `levels` deep. JSON.parse accepts depths at which JSON.stringify overflows the stack. */
export function isWithinDepth(levels: number, value: unknown): boolean {
  if (typeof value !== "object" || value === null) return true;
  if (levels <= 0) return false;
  // This runs on every long line of a history, so it makes no list of the values.
  for (const key in value) if (!isWithinDepth(levels - 1, (value as Record<string, unknown>)[key])) return false;
  return true;
}
