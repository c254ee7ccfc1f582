// Checks a tree against a zod schema. Unlike `safeParse`, it matches keys in any spelling, and returns the valid values
// beside the invalid ones, so that checks across values still run and the user gets every problem at once.
import { z } from "zod";
import { parseNumber, parseBoolean } from "../../text/value-codecs.js";
import { canonical, normalizeName, nearest } from "../../text/names.js";
import { quote } from "../../text/format.js";
import { adviceForUnknownKey, explainIssue } from "./explain-problem.js";
import { LIMITS } from "../../protocol/limits.js";
import type { Problems } from "./problems.js";
import { emptyMap, isNull, keyOf, toPlain, withEntry, type Mapping, type Scalar, type Tree } from "./tree.js";

const THOUSANDS = /^[1-9]\d{0,2}\.\d{3}$/;

/** `T`, with undefined wherever a problem was reported. */
export type Draft<T> = T extends readonly (infer Item)[]
  ? (Draft<Item> | undefined)[]
  : T extends { min: number; max: number }
    ? T
    : T extends object
      ? { [Key in keyof T]?: Draft<T[Key]> }
      : T;

/** Maps that may be written as a single value, which then stands for this key. */
export const shorthands = z.registry<{ key: string }>();

/** For a map: keys that belong elsewhere and are often put in it, each with what to write instead. */
export const misplacedKeys = z.registry<{ advice: Record<string, string> }>();

/** Lists whose items may hold a comma. In any other, `a, b` is two items that lack their brackets. */
export const commasAllowed = z.registry();
/** Lists of commands or paths, where quotes show that a comma belongs to one item. */
export const quotedCommasAllowed = z.registry();

interface CheckContext {
  problems: Problems;
  partial: boolean;
}

/** `partial` is for a file whose `extends` is broken. Missing keys are then not reported, since they may be inherited. */
export function check<S extends z.ZodType>(
  schema: S,
  tree: Tree,
  problems: Problems,
  { partial = false } = {},
): Draft<z.output<S>> | undefined {
  return checkValue(schema, tree, { problems, partial }) as Draft<z.output<S>> | undefined;
}

function checkValue(wrapped: z.core.$ZodType, tree: Tree, context: CheckContext, siblings: string[] = []): unknown {
  const { problems } = context;
  const schema = unwrap(wrapped);
  if (schema instanceof z.ZodObject) return checkObject(schema, tree, context, siblings);
  if (schema instanceof z.ZodRecord) return checkRecord(schema, tree, context);
  if (schema instanceof z.ZodArray) return checkList(schema, tree, context);
  if (tree.kind === "map" && tree.place.origin.kind === "flag" && !(schema instanceof z.ZodUnknown)) {
    return void problems.add(tree, "takes a single value, and has no keys to set; put text with a colon in quotes");
  }
  if (schema instanceof z.ZodNumber && schema.isInt && tree.kind === "scalar" && THOUSANDS.test(tree.text)) {
    const readings = `${tree.text.replace(".", "")} or ${Number(tree.text)}`;
    return void problems.add(tree, `${quote(tree.text)} could be ${readings}; write a whole number without a point`);
  }
  const result = z.safeParse(schema, coerce(schema, tree), { error: (issue) => explainIssue(issue, tree) });
  for (const issue of result.error?.issues ?? []) problems.add(tree, issue.message);
  return result.data;
}

export function unwrap(schema: z.core.$ZodType): z.core.$ZodType {
  const wraps = schema instanceof z.ZodOptional || schema instanceof z.ZodDefault || schema instanceof z.ZodPrefault;
  return wraps ? unwrap(schema.unwrap()) : schema;
}

function asMap(schema: z.ZodObject, tree: Tree): Mapping | undefined {
  if (isNull(tree)) return emptyMap(tree);
  const short = tree.kind === "scalar" ? tree : tree.kind === "map" ? tree.shorthand : undefined;
  const map = tree.kind === "map" ? tree : emptyMap(tree);
  if (!short) return tree.kind === "map" ? tree : undefined;
  const key = shorthands.get(schema)?.key;
  if (key === undefined) return undefined;
  return map.entries.has(normalizeName(key)) ? map : withEntry(map, { ...short, path: [...tree.path, key] });
}

function checkObject(schema: z.ZodObject, tree: Tree, context: CheckContext, siblings: string[]): unknown {
  const { problems, partial } = context;
  const keys = Object.keys(schema.shape);
  if (reportBadSwitch(schema, tree, problems)) return undefined;
  const map = asMap(schema, tree);
  if (!map) return void problems.add(tree, `must be a map with keys such as ${keys.slice(0, 3).join(", ")}`);
  const suggested = new Set<string | undefined>();
  for (const entry of map.entries.values()) {
    if (canonical(keyOf(entry), keys) !== undefined) continue;
    suggested.add(nearest(keyOf(entry), keys));
    const advice = adviceForUnknownKey(entry, keys, misplacedKeys.get(schema)?.advice);
    problems.addAtKey(entry, `unknown key ${quote(keyOf(entry))}; ${advice}`);
  }
  const result: Record<string, unknown> = {};
  const missing: string[] = [];
  for (const [key, field] of Object.entries<z.core.$ZodType>(schema.shape)) {
    const entry = map.entries.get(normalizeName(key));
    const given = entry !== undefined && !isNull(entry);
    const absent = given ? undefined : z.safeParse(field, undefined);
    const value = given ? checkValue(field, entry, context) : absent?.data;
    if (value !== undefined) result[key] = value;
    if (entry && absent?.success === true) warnIfBlank(field, entry, problems);
    if (absent?.success !== false) continue;
    if (entry) problems.add(entry, "needs a value, and cannot be removed or left empty");
    else if (!suggested.has(key)) missing.push(key);
  }
  if (missing.length > 0 && !partial) {
    // A typo in the name of an inherited entry looks like a new entry that lacks most of its keys.
    const other = nearestSibling(tree, siblings);
    const advice = `add ${missing.length > 1 ? "them" : "it"}${other ? `, or did you mean ${quote(other)}?` : ""}`;
    problems.add(tree, `lacks ${missing.join(", ")}; ${advice}`);
  }
  return result;
}

/** A key with nothing after it counts as absent, so an expectation is not checked and a switch is not turned on. */
function warnIfBlank(field: z.core.$ZodType, entry: Tree, problems: Problems): void {
  if (!isNull(entry) || entry.text !== "" || canonical(keyOf(entry), ["description"])) return;
  const schema = unwrap(field);
  const isSwitch = schema instanceof z.ZodObject && shorthands.get(schema)?.key === "enabled";
  const message = isSwitch
    ? "has no value, so it is off; write true to turn it on, or false"
    : "has no value, so it is ignored; give it one, or remove it";
  problems.warn({ ...entry, place: entry.keyPlace ?? entry.place }, message);
}

/** For a single value that stands for a map's switch, such as `retries: maybe`. The user never typed the switch's key. */
function reportBadSwitch(schema: z.ZodObject, tree: Tree, problems: Problems): boolean {
  const key = shorthands.get(schema)?.key;
  const short = tree.kind === "map" ? tree.shorthand : tree;
  if (key === undefined || short?.kind !== "scalar" || isNull(short)) return false;
  const field = unwrap(schema.shape[key] as z.core.$ZodType);
  if (!(field instanceof z.ZodBoolean) || typeof coerce(field, short) === "boolean") return false;
  const settings = Object.keys(schema.shape).filter((other) => other !== key);
  const forms = settings.length > 0 ? `true, false or a map of its settings (${settings.join(", ")})` : "true or false";
  problems.add(short, `must be ${forms}, but is ${quote(short.text)}`);
  return true;
}

function nearestSibling(entry: Tree, keys: string[]): string | undefined {
  const others = keys.filter((key) => key !== keyOf(entry));
  return nearest(keyOf(entry), others);
}

function checkRecord(schema: z.ZodRecord, tree: Tree, context: CheckContext): unknown {
  const { problems, partial } = context;
  if (tree.kind !== "map" || tree.shorthand) return void problems.add(tree, "must be a map of names and their values");
  if (schema.valueType instanceof z.ZodUnknown) return toPlain(tree);
  const entries = [...tree.entries.values()];
  if (entries.filter((entry) => !(isNull(entry) && entry.removes)).length > LIMITS.entries) {
    problems.abort(tree, `may have at most ${LIMITS.entries} entries`);
  }
  const names = entries.slice(0, 200).map(keyOf);
  const result = entries.flatMap((entry): [string, unknown][] => {
    if (isNull(entry) && (entry.removes || partial)) return [];
    if (isNull(entry) && entry.text !== "") {
      const other = nearestSibling(entry, names);
      const advice = other
        ? `did you mean ${quote(other)}?`
        : "give it a value, or name what it removes from with extends";
      problems.add(entry, `null removes an inherited entry, and there is none of this name; ${advice}`);
      return [];
    }
    return [[keyOf(entry), checkValue(schema.valueType, entry, context, names)]];
  });
  return Object.fromEntries(result);
}

function checkList(schema: z.ZodArray, tree: Tree, context: CheckContext): unknown {
  const { problems } = context;
  if (tree.kind === "map" || isNull(tree)) {
    return void problems.add(tree, 'must be a list; start each item with "- ", or write [] for none');
  }
  if (tree.kind === "scalar") {
    const isOneItem = commasAllowed.has(schema) || (tree.quoted === true && quotedCommasAllowed.has(schema));
    if (!isOneItem && reportMissingBrackets(tree, problems)) return undefined;
  }
  const items = tree.kind === "list" ? tree.items : [tree];
  // The list's own bounds come first, so that a huge one is refused quickly.
  const bounds = z.array(z.unknown()).check(...((schema.def.checks ?? []) as z.core.$ZodCheck<unknown[]>[]));
  const [issue] = bounds.safeParse(items, { error: (raw) => explainIssue(raw, tree) }).error?.issues ?? [];
  if (issue) return void problems.add(tree, issue.message);
  return items.map((item) => checkValue(schema.element, item, context));
}

/** Refuses `a, b` where a list goes, which YAML takes for one item. */
export function reportMissingBrackets(tree: Scalar, problems: Problems): boolean {
  if (!/(?<!\d),|,(?!\d)/.test(tree.text)) return false;
  problems.add(tree, `${quote(tree.text)} has a comma; put several in brackets, as in [a, b], or one as in ["a, b"]`);
  return true;
}

/** Reads a scalar as the type that the schema wants, whatever type YAML inferred. */
function coerce(schema: z.core.$ZodType, tree: Tree): unknown {
  if (tree.kind !== "scalar" || tree.value === null) return toPlain(tree);
  const text = tree.text.trim();
  const input = schema instanceof z.ZodPipe ? schema.in : schema;
  if (input instanceof z.ZodString) return tree.text;
  if (input instanceof z.ZodNumber) return parseNumber(text) ?? tree.value;
  if (input instanceof z.ZodBoolean) return parseBoolean(text) ?? tree.value;
  if (input instanceof z.ZodEnum) return canonical(text, input.options.map(String)) ?? tree.value;
  return tree.value;
}
