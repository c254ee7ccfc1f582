// Messages for an unknown key and for zod's issues.
import type { z } from "zod";
import { canonical, suggest } from "../../text/names.js";
import { quote } from "../../text/format.js";
import { isNull, keyOf, type Tree } from "./tree.js";

export function adviceForUnknownKey(entry: Tree, keys: string[], misplaced: Record<string, string> = {}): string {
  const known = canonical(keyOf(entry), Object.keys(misplaced));
  if (known !== undefined) return misplaced[known] as string;
  if (keyOf(entry).startsWith("\u00a0")) return "it is indented with no-break spaces; type plain ones";
  if (keyOf(entry).includes(":")) return "put a space after the colon";
  return suggest(keyOf(entry), keys);
}

export function explainIssue(issue: z.core.$ZodRawIssue, tree: Tree): string | undefined {
  const text = tree.kind === "scalar" ? tree.text : "";
  const found = tree.kind !== "scalar" ? `a ${tree.kind}` : isNull(tree) ? "empty" : quote(text);
  switch (issue.code) {
    case "invalid_type": {
      const names: Record<string, string> = { string: "text", int: "a whole number", boolean: "true or false" };
      const commas = /\d,\d/.test(text) ? "; write a point for decimals, and nothing for thousands" : "";
      const quotes = issue.expected === "string" && !isNull(tree) ? "; put it in quotes" : "";
      return `must be ${names[issue.expected] ?? `a ${issue.expected}`}, but is ${found}${commas}${quotes}`;
    }
    case "too_small":
      if (issue.origin === "array" || issue.origin === "string") return "cannot be empty";
      return `must be ${issue.inclusive ? "at least" : "more than"} ${issue.minimum}, but is ${found}`;
    case "too_big":
      if (issue.origin === "array") return `may have at most ${issue.maximum} items`;
      if (issue.origin === "string") return `may have at most ${issue.maximum} characters`;
      return `must be ${issue.inclusive ? "at most" : "less than"} ${issue.maximum}, but is ${found}`;
    case "invalid_value":
      return `${found} is unknown; ${suggest(text, issue.values.map(String))}`;
    default:
      return undefined;
  }
}
