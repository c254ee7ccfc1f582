// A rule's `.matches()`. Its patterns are JavaScript's, some of which backtrack for years.
import { setFlagsFromString } from "node:v8";
import { type Context, createContext, Script } from "node:vm";
import { LRUCache } from "lru-cache";
import { LIMITS } from "../../protocol/limits.js";
import { InputError } from "../../protocol/errors.js";
import { quote } from "../../text/format.js";

type Test = (text: string) => boolean;

const tests = new LRUCache<string, Test>({ max: 1000 });
const SEARCH = new Script("regex.test(text)");
let context: Context | undefined;

/** Throws a SyntaxError on a bad pattern. */
export function compileMatches(pattern: string): Test {
  const known = tests.get(pattern);
  if (known !== undefined) return known;
  // V8 then hands a pattern such as (a+)+$ to its linear engine, and the flag `l` tells whether that can take it.
  setFlagsFromString("--enable-experimental-regexp-engine");
  setFlagsFromString("--enable-experimental-regexp-engine-on-excessive-backtracks");
  const regex = new RegExp(pattern);
  const test = isLinear(pattern) ? (text: string) => regex.test(text) : withTimeLimit(regex);
  tests.set(pattern, test);
  return test;
}

function isLinear(pattern: string): boolean {
  try {
    // eslint-disable-next-line no-invalid-regexp
    new RegExp(pattern, "l");
    return true;
  } catch {
    return false;
  }
}

function withTimeLimit(regex: RegExp): Test {
  // A timeout starts a thread for each search, and most texts come again and again.
  const answers = new LRUCache<string, boolean>({ maxSize: 100_000, sizeCalculation: (_, text) => text.length + 1 });
  // CEL passes over an error in `a or b` if b holds, and would wait again at every tick.
  let failure: InputError | undefined;
  return function search(text): boolean {
    const known = answers.get(text);
    if (known !== undefined) return known;
    if (failure !== undefined) throw failure;
    const before = process.cpuUsage();
    try {
      context = Object.assign(context ?? createContext(), { regex, text });
      const found = SEARCH.runInContext(context, { timeout: LIMITS.match_s * 1000 }) as boolean;
      answers.set(text, found);
      return found;
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== "ERR_SCRIPT_EXECUTION_TIMEOUT") throw error;
      // The timeout goes by the wall clock, which runs on while this process is stopped, as by Ctrl-Z.
      if (process.cpuUsage(before).user / 1e6 < LIMITS.match_s / 10) return search(text);
      throw (failure = new InputError(
        `A rule's pattern ${quote(regex.source)} took over ${LIMITS.match_s}s on a text of ${text.length} characters. ` +
          "Write it with no repeat inside a repeat, or with no lookaround, backreference or large count in braces.",
      ));
    }
  };
}
