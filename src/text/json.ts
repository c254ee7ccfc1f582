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
  const { input, path, code } = issue;
  const place = path.join(".").replace(/\p{Cc}/gu, "?");
  if (input === undefined) return `${place} is missing`;
  const found =
    typeof input === "string"
      ? quote(input)
      : Array.isArray(input)
        ? "a list"
        : input instanceof Object
          ? "a map"
          : JSON.stringify(input);
  const wanted =
    code === "invalid_type"
      ? `of the type ${issue.expected}`
      : code === "invalid_value"
        ? `one of ${issue.values.join(", ")}`
        : "something else";
  return `${place} is ${found}, and must be ${wanted.replace("of the type number", "a number")}`;
}

/** Whether `value` is nested at most `levels` deep. JSON.parse accepts depths at which JSON.stringify overflows the stack. */
export function isWithinDepth(levels: number, value: unknown): boolean {
  if (typeof value !== "object" || value === null) return true;
  return levels > 0 && Object.values(value).every((part) => isWithinDepth(levels - 1, part));
}
