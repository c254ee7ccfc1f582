// A module shares our process. These hooks keep it off standard output and stop it from ending the process.
// They stay for good, since a module's timers can outlive its run, and they leave everyone else's calls as they were.
import { pathToFileURL } from "node:url";
import { inspect, types } from "node:util";
import { PACKAGE_ROOT } from "../../package.js";

const OUR_CODE = [`${PACKAGE_ROOT}dist/`, `${PACKAGE_ROOT}src/`];
const FRAME = /^\s+at /;
const RUNTIME_FRAME = /[ (]node:|\(<anonymous>\)|\/node_modules\/jiti\//;

export interface Confined {
  file: string;
  /** True while one of its calls is under way. */
  busy: boolean;
  /** It called `process.exit`, or threw where no call of ours could catch it. */
  onEscape(error: unknown): void;
}

export class ExitCall extends Error {}

/** The latest module to be loaded from each file comes first. */
let modules: Confined[] = [];
let hooked = false;

export function confine(module: Confined): void {
  modules = [module, ...modules.filter(({ file, busy }) => busy || file !== module.file)];
  if (!hooked) hook();
  hooked = true;
}

/** What a module threw, with its own stack frames and none of ours. */
export function describeThrown(error: unknown): string {
  if (!types.isNativeError(error)) return inspect(error);
  const lines = (error.stack ?? error.message).split("\n");
  return lines.filter((line) => !(FRAME.test(line) && (RUNTIME_FRAME.test(line) || isOurs(line)))).join("\n");
}

/** The module on the stack, or else the one at work, unless the call came from our own code. */
function culprit(error: unknown): Confined | undefined {
  // A message may quote someone else's stack.
  const stack = types.isNativeError(error) ? (error.stack ?? "").replace(error.message, "") : "";
  const frames = stack.split("\n").filter((line) => FRAME.test(line) && !RUNTIME_FRAME.test(line));
  const named = modules.find(({ file }) => frames.some((frame) => mentions(frame, file)));
  return named ?? (isOurs(frames[0] ?? "") ? undefined : modules.find(({ busy }) => busy));
}

function isOurs(frame: string): boolean {
  return OUR_CODE.some((folder) => mentions(frame, folder));
}

function mentions(frame: string, path: string): boolean {
  return frame.includes(path) || frame.includes(pathToFileURL(path).href);
}

function fromCallerOf(callee: (...args: never[]) => unknown, error = new Error()): Error {
  Error.captureStackTrace(error, callee);
  return error;
}

function hook(): void {
  const { stdout, stderr } = process;
  const write = stdout.write.bind(stdout);
  stdout.write = function hookedWrite(...args: Parameters<typeof write>): boolean {
    return culprit(fromCallerOf(hookedWrite)) === undefined ? write(...args) : stderr.write(...args);
  } as typeof write;

  const exit = process.exit.bind(process);
  process.exit = function hookedExit(...args): never {
    const error = fromCallerOf(hookedExit, new ExitCall(`process.exit(${args[0] ?? ""})`));
    const module = culprit(error);
    if (module === undefined) return exit(...args);
    module.onEscape(error);
    throw error;
  };

  process.on("uncaughtException", function onUncaught(error: unknown) {
    const module = culprit(error);
    if (module !== undefined) return module.onEscape(error);
    if (process.listenerCount("uncaughtException") > 1) return;
    process.off("uncaughtException", onUncaught);
    process.nextTick(() => {
      throw error;
    });
  });
}
