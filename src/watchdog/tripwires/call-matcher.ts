import { normalizeName } from "../../text/names.js";
import type { Act, SeenCall } from "../../telemetry/tool-calls/tool-call.js";
import { isRooted, isUnknown, pathWithin, resolvePath } from "../../telemetry/tool-calls/paths.js";
import { ACCESSES, type CallPattern } from "../../protocol/tripwires.js";
import { anyOf, pathWildcard, re2Regex, wildcard } from "../../text/patterns.js";

type CallTest = (call: SeenCall) => boolean;
type ActTest = (act: Act, call: SeenCall) => boolean;

const NONE: readonly Act[] = [];

/** Finds what in a call fits a pattern. */
export class Matcher {
  private readonly ofCall: CallTest[] = [];
  private readonly ofAct: ActTest[] = [];

  constructor(pattern: CallPattern) {
    const { tool, args = {}, regex, credential, command, outside_folder } = pattern;
    if (tool) {
      const fits = anyOf(tool.map((name) => wildcard(normalizeName(name))));
      this.ofCall.push((call) => fits(normalizeName(call.tool)));
    }
    for (const [name, patterns] of Object.entries(args)) {
      const [named, fits] = [wildcard(normalizeName(name)), anyOf(patterns.map(wildcard))];
      this.ofCall.push(({ values }) =>
        values.some(
          ({ argument, key, text }) => (named(normalizeName(argument)) || named(normalizeName(key))) && fits(text),
        ),
      );
    }
    if (regex !== undefined) {
      const fits = re2Regex(regex);
      this.ofCall.push(({ values }) => values.some(({ text }) => fits(text)));
    }
    if (credential !== undefined) this.ofCall.push((call) => (call.credential !== undefined) === credential);
    if (command) {
      const fits = anyOf(command.flatMap((words) => [wildcard(words), wildcard(`${words} *`)]));
      this.ofAct.push(({ commands }) => commands.some(fits));
    }
    if (ACCESSES.some((access) => pattern[access])) {
      const tests = new Map(ACCESSES.map((access) => [access, (pattern[access] ?? []).map(pathTest)]));
      this.ofAct.push(
        ({ access, path = "" }, call) => !!access && !!tests.get(access)?.some((fits) => fits(path, call)),
      );
    }
    if (outside_folder !== undefined) this.ofAct.push(({ path }, call) => liesOutside(path, call) === outside_folder);
  }

  /** Whether it tells one command or file of a call from another. */
  get picksActs(): boolean {
    return this.ofAct.length > 0;
  }

  actsIn(call: SeenCall): readonly Act[] {
    if (!this.ofCall.every((test) => test(call))) return NONE;
    return call.acts.filter((act) => this.ofAct.every((test) => test(act, call)));
  }
}

function pathTest(written: string): (path: string, call: SeenCall) => boolean {
  if (written === "**") return () => true;
  const pattern = resolvePath(".", written) + (written.endsWith("/") ? "/**" : "");
  if (pattern.startsWith("~")) return (path, { cwd }) => pathWildcard(resolvePath(cwd, pattern))(path);
  if (isRooted(pattern)) return pathWildcard(pattern);
  // A path is matched from the task's folder on, so that the names of the folders above it never match.
  const fits = pathWildcard(written.startsWith("./") ? pattern : `**/${pattern}`);
  return (path, { folder }) => fits(pathWithin(folder, path) ?? path);
}

/** Undefined when there is no telling. */
function liesOutside(path: string | undefined, { folder }: SeenCall): boolean | undefined {
  if (path === undefined || isUnknown(path) || (folder === "." && isRooted(path))) return undefined;
  return pathWithin(folder, path) === undefined;
}

/** In a few words, such as `tool Bash and deletes config/*`. */
export function describePattern(pattern: CallPattern): string {
  const { tool, command, args = {}, regex, credential, outside_folder } = pattern;
  const either = (name: string, patterns?: string[]): string[] =>
    patterns ? [`${name} ${patterns.join(" or ")}`] : [];
  const files = ACCESSES.flatMap((access) => either(access, pattern[access])).join(" or ");
  return [
    ...either("tool", tool),
    ...either("command", command),
    ...Object.entries(args).flatMap(([name, patterns]) => either(`argument ${name}`, patterns)),
    regex !== undefined && `regex ${regex}`,
    files,
    outside_folder !== undefined && `${outside_folder ? "outside" : "inside"} the task's folder`,
    credential !== undefined && (credential ? "a credential" : "no credential"),
  ]
    .filter(Boolean)
    .join(" and ");
}
