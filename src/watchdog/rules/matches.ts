// A rule's `.matches()`. RE2 runs the patterns that it can, and V8 runs the others under a time limit.
import { type Context, createContext, Script } from "node:vm";
import { LRUCache } from "lru-cache";
import { LIMITS } from "../../protocol/limits.js";
import { InputError } from "../../protocol/errors.js";
import { quote } from "../../text/format.js";
import { jsRegex, type TextTest } from "../../text/patterns.js";

const SEARCH = new Script("regex.test(text)");
let context: Context | undefined;
const compiled = new LRUCache<string, TextTest>({ max: 1000 });

/** Throws a SyntaxError on a bad pattern. */
export function compileMatches(pattern: string): TextTest {
  const known = compiled.get(pattern);
  if (known !== undefined) return known;
  const regex = new RegExp(pattern);
  const search = jsRegex(pattern) ?? withTimeLimit(regex);
  // Most texts repeat, and a search with a time limit starts a thread.
  const answers = new LRUCache<string, boolean>({ maxSize: 100_000, sizeCalculation: (_, text) => text.length + 1 });
  const test: TextTest = (text) => {
    let found = answers.get(text);
    if (found === undefined) answers.set(text, (found = search(text)));
    return found;
  };
  compiled.set(pattern, test);
  return test;
}

function withTimeLimit(regex: RegExp): TextTest {
  // CEL ignores an error in `a or b` if b is true. Without this, every tick would wait for the timeout again.
  let failure: InputError | undefined;
  return function search(text): boolean {
    if (failure !== undefined) throw failure;
    const before = process.cpuUsage();
    try {
      context = Object.assign(context ?? createContext(), { regex, text });
      return SEARCH.runInContext(context, { timeout: LIMITS.match_s * 1000 }) as boolean;
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== "ERR_SCRIPT_EXECUTION_TIMEOUT") throw error;
      // The timeout uses the wall clock, which keeps running while this process is suspended, as by Ctrl-Z.
      if (process.cpuUsage(before).user / 1e6 < LIMITS.match_s / 10) return search(text);
      throw (failure = new InputError(
        `A rule's pattern ${quote(regex.source)} took over ${LIMITS.match_s}s on a text of ${text.length} characters. ` +
          "Write it with no repeat inside a repeat, or with no lookaround, backreference or large count in braces.",
      ));
    }
  };
}
