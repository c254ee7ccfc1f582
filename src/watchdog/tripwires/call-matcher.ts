import { normalizeName } from "../../text/names.js";
import type { Operation, ParsedCall } from "../../telemetry/tool-calls/tool-call.js";
import { isAbsolutePath, isDynamicPath, pathWithin, resolvePath } from "../../telemetry/tool-calls/paths.js";
import { ACCESSES, type CallPattern } from "../../protocol/tripwires.js";
import { anyOf, pathWildcard, re2Regex, wildcard } from "../../text/patterns.js";

type CallTest = (call: ParsedCall) => boolean;
type OperationTest = (operation: Operation, call: ParsedCall) => boolean;

const NONE: readonly Operation[] = [];

/** Finds the operations of a call that match a pattern. */
export class CallMatcher {
  private readonly callTests: CallTest[] = [];
  private readonly operationTests: OperationTest[] = [];

  constructor(pattern: CallPattern) {
    const { tool, args = {}, regex, credential, command, outside_folder } = pattern;
    if (tool) {
      const matches = anyOf(tool.map((name) => wildcard(normalizeName(name))));
      this.callTests.push((call) => matches(normalizeName(call.tool)));
    }
    for (const [name, patterns] of Object.entries(args)) {
      const [named, matches] = [wildcard(normalizeName(name)), anyOf(patterns.map(wildcard))];
      this.callTests.push(({ values }) =>
        values.some(
          ({ argument, key, text }) => (named(normalizeName(argument)) || named(normalizeName(key))) && matches(text),
        ),
      );
    }
    if (regex !== undefined) {
      const matches = re2Regex(regex);
      this.callTests.push(({ values }) => values.some(({ text }) => matches(text)));
    }
    if (credential !== undefined) this.callTests.push((call) => (call.credential !== undefined) === credential);
    if (command) {
      const matches = anyOf(command.flatMap((words) => [wildcard(words), wildcard(`${words} *`)]));
      this.operationTests.push(({ spellings }) => spellings.some(matches));
    }
    if (ACCESSES.some((access) => pattern[access])) {
      const tests = new Map(ACCESSES.map((access) => [access, (pattern[access] ?? []).map(pathTest)]));
      this.operationTests.push(
        ({ access, path = "" }, call) => !!access && !!tests.get(access)?.some((matches) => matches(path, call)),
      );
    }
    if (outside_folder !== undefined)
      this.operationTests.push(({ path }, call) => isOutsideFolder(path, call) === outside_folder);
  }

  /** Whether the pattern is about single commands or files, as opposed to the whole call. */
  get selectsOperations(): boolean {
    return this.operationTests.length > 0;
  }

  operationsIn(call: ParsedCall): readonly Operation[] {
    if (!this.callTests.every((test) => test(call))) return NONE;
    return call.operations.filter((operation) => this.operationTests.every((test) => test(operation, call)));
  }
}

function pathTest(written: string): (path: string, call: ParsedCall) => boolean {
  if (written === "**") return () => true;
  const pattern = resolvePath(".", written) + (written.endsWith("/") ? "/**" : "");
  if (pattern.startsWith("~")) return (path, { cwd }) => pathWildcard(resolvePath(cwd, pattern))(path);
  if (isAbsolutePath(pattern)) return pathWildcard(pattern);
  // A path is matched from the task's folder on, so that the names of the folders above it never match.
  const matches = pathWildcard(written.startsWith("./") ? pattern : `**/${pattern}`);
  return (path, { folder }) => matches(pathWithin(folder, path) ?? path);
}

/** Undefined if that cannot be known. */
function isOutsideFolder(path: string | undefined, { folder }: ParsedCall): boolean | undefined {
  if (path === undefined || isDynamicPath(path) || (folder === "." && isAbsolutePath(path))) return undefined;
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
