// A watchdog's `rules`.
import { z } from "zod";
import { UNKNOWN } from "../../protocol/alarm.js";
import { ACTIONS, actions } from "../../protocol/control.js";
import { InputError } from "../../protocol/errors.js";
import type { RuleSpec } from "../../protocol/inputs.js";
import { duration } from "../../text/value-codecs.js";
import { canonical, normalizeName, suggest } from "../../text/names.js";
import { quote } from "../../text/format.js";
import { compileExpression, type Expression } from "../../watchdog/rules/expression.js";
import { findImpossibleValues, type FleetNames } from "../../watchdog/rules/impossible-values.js";
import { signals } from "../../watchdog/signals/index.js";
import type { Draft } from "../files/check-schema.js";
import { kebab } from "../common-fields.js";
import type { Params } from "./params.js";
import type { Problems } from "../files/problems.js";
import { closest, mostLikelyCause, type Mapping, type Tree } from "../files/tree.js";
import type { ruleSchema } from "./schema.js";

export interface WatchdogContext {
  root: Mapping;
  params: Params;
  /** Collects the names of the params that are used. */
  used: Set<string>;
  problems: Problems;
  /** An `extends` is broken, so an unknown param or diagnosis may be an inherited one. */
  partial?: boolean;
  fleetNames?: FleetNames;
}

const MAX_SUSPECTS = 3;
/** Only a signal's name can have a dot. */
const MAY_BE_A_PARAM = /^"\w+" is no signal or param/;

type ResultType = "boolean" | "string";
type RuleDrafts = Draft<Record<string, z.output<typeof ruleSchema>>>;

export function readRules(
  written: RuleDrafts,
  runbookKeys: string[],
  context: WatchdogContext,
): Record<string, RuleSpec> {
  const { root, problems } = context;
  const diagnoses = [...new Set([...runbookKeys, UNKNOWN])];
  const rules = Object.entries(written).flatMap(([name, rule]): [string, RuleSpec][] => {
    if (rule?.when === undefined) return [];
    const tree = closest(root, "rules", name);
    compile(rule.when, "boolean", closest(tree, "when"), context);
    const wanted = rule.diagnosis ?? name;
    const diagnosis = canonical(wanted, diagnoses);
    if (diagnosis === undefined && !context.partial) {
      const cause = rule.diagnosis === undefined ? "its diagnosis is its name unless it has a diagnosis key, and " : "";
      const message = `${cause}the runbook has no ${quote(wanted)}; add it there, or ${suggest(wanted, diagnoses)}`;
      problems.add(closest(tree, "diagnosis"), message);
    }
    const args = Object.entries(rule.args ?? {}).map(([argument, source = ""]) => {
      return [argument, argumentExpression(argument, source, closest(tree, "args", argument), context)] as const;
    });
    const spec = {
      when: rule.when,
      for: rule.for ?? 0,
      diagnosis: diagnosis ?? UNKNOWN,
      args: Object.fromEntries(args),
    };
    return [[kebab(name), spec]];
  });
  return Object.fromEntries(rules);
}

function argumentExpression(argument: string, source: string, at: Tree, context: WatchdogContext): string {
  const schemas = ACTIONS.map((action) => (actions[action].args as Record<string, z.ZodType>)[argument]);
  // In an expression a duration is a number, but a remedy receives it as text.
  if (schemas.includes(duration) && duration.safeParse(source).success) return JSON.stringify(source);
  compile(source, schemas.some((schema) => schema instanceof z.ZodBoolean) ? "boolean" : "string", at, context);
  return source;
}

function compile(source: string, want: ResultType, at: Tree, context: WatchdogContext): void {
  const compiled = tryCompile(source, context.params, want);
  if (!(compiled instanceof InputError)) {
    for (const name of compiled.params) context.used.add(name);
    return warnOfImpossibleValues(source, compiled.params, at, context);
  }
  if (reportMistypedParam(source, want, at, context)) return;
  for (const line of compiled.message.split("\n")) {
    if (!context.partial || !MAY_BE_A_PARAM.test(line)) context.problems.add(at, line);
  }
}

/** Points at the param if the value is one's, since the rule may be a built-in. */
function warnOfImpossibleValues(source: string, named: string[], rule: Tree, context: WatchdogContext): void {
  const { root, params, problems, fleetNames } = context;
  const isBuiltIn = ({ place }: Tree): boolean => place.origin.kind === "built-in";
  const paramAt = (name: string): Tree => closest(root, "params", name);
  // A study loads the built-in rules hundreds of times.
  if (isBuiltIn(rule) && named.map(paramAt).every(isBuiltIn)) return;
  for (const { value, message } of findImpossibleValues(source, params, fleetNames)) {
    const [param = rule] = named.filter((name) => params[name] === value).map(paramAt);
    problems.warn(mostLikelyCause(param, rule), message);
  }
}

function tryCompile(source: string, params: Params, want: ResultType): Expression | InputError {
  try {
    return compileExpression(source, { signals, params }, want);
  } catch (error) {
    if (error instanceof InputError) return error;
    throw error;
  }
}

/** A typo such as `5 mni` makes a param text. This reports the param, since the failing rule may be a built-in. */
function reportMistypedParam(
  source: string,
  want: ResultType,
  rule: Tree,
  { root, params, used, problems }: WatchdogContext,
): boolean {
  const words = new Set(source.match(/\w+/g)?.map(normalizeName));
  const suspects = Object.entries(params).filter(
    ([name, value]) => typeof value === "string" && words.has(normalizeName(name)),
  );
  for (const [name, text] of suspects.slice(0, MAX_SUSPECTS)) {
    for (const other of [0, true]) {
      const compiled = tryCompile(source, { ...params, [name]: other }, want);
      if (compiled instanceof InputError) continue;
      for (const each of compiled.params) used.add(each);
      const needed = other === true ? "true or false" : "a number or a duration such as 90s";
      const message = `${quote(text)} is text, and ${rule.path.slice(0, 2).join(".")} needs ${needed}`;
      problems.add(closest(root, "params", name), message);
      return true;
    }
  }
  return false;
}
