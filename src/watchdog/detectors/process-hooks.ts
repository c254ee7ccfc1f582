// A detector module shares this process. These hooks send its output to standard error, and turn its `process.exit` and
// uncaught errors into a failed run. They are never removed, since a module's callbacks can outlive its run, and they
// pass everyone else's calls through.
import { pathToFileURL } from "node:url";
import { inspect, types } from "node:util";
import { PACKAGE_ROOT } from "../../package.js";

const PACKAGE_CODE = [`${PACKAGE_ROOT}dist/`, `${PACKAGE_ROOT}src/`];
const FRAME = /^\s+at /;
const RUNTIME_FRAME = /[ (]node:|\(<anonymous>\)|\/node_modules\/jiti\//;

export interface HookedModule {
  file: string;
  /** True while one of its calls is under way. */
  busy: boolean;
  /** It called `process.exit`, or threw outside any call that could catch it. */
  onError(error: unknown): void;
}

export class ExitAttempt extends Error {}

/** Newest first. An idle module is dropped when its file is loaded again. */
let modules: HookedModule[] = [];
let hooked = false;

export function hookProcessFor(module: HookedModule): void {
  modules = [module, ...modules.filter(({ file, busy }) => busy || file !== module.file)];
  if (!hooked) installHooks();
  hooked = true;
}

/** What a module threw, without the stack frames of Node, jiti and fleet-chaos. */
export function describeThrown(error: unknown): string {
  if (!types.isNativeError(error)) return inspect(error);
  const lines = (error.stack ?? error.message).split("\n");
  return lines.filter((line) => !(FRAME.test(line) && (RUNTIME_FRAME.test(line) || isPackageFrame(line)))).join("\n");
}

/** The module whose file is on the stack, or else the busy one, unless fleet-chaos itself made the call. */
function responsibleModule(error: unknown): HookedModule | undefined {
  // The message may quote another error's stack.
  const stack = types.isNativeError(error) ? (error.stack ?? "").replace(error.message, "") : "";
  const frames = stack.split("\n").filter((line) => FRAME.test(line) && !RUNTIME_FRAME.test(line));
  const named = modules.find(({ file }) => frames.some((frame) => mentions(frame, file)));
  return named ?? (isPackageFrame(frames[0] ?? "") ? undefined : modules.find(({ busy }) => busy));
}

function isPackageFrame(frame: string): boolean {
  return PACKAGE_CODE.some((folder) => mentions(frame, folder));
}

function mentions(frame: string, path: string): boolean {
  return frame.includes(path) || frame.includes(pathToFileURL(path).href);
}

function captureStack(callee: (...args: never[]) => unknown, error = new Error()): Error {
  Error.captureStackTrace(error, callee);
  return error;
}

function installHooks(): void {
  const { stdout, stderr } = process;
  const write = stdout.write.bind(stdout);
  stdout.write = function hookedWrite(...args: Parameters<typeof write>): boolean {
    return responsibleModule(captureStack(hookedWrite)) === undefined ? write(...args) : stderr.write(...args);
  } as typeof write;

  const exit = process.exit.bind(process);
  process.exit = function hookedExit(...args): never {
    const error = captureStack(hookedExit, new ExitAttempt(`process.exit(${args[0] ?? ""})`));
    const module = responsibleModule(error);
    if (module === undefined) return exit(...args);
    module.onError(error);
    throw error;
  };

  process.on("uncaughtException", function onUncaught(error: unknown) {
    const module = responsibleModule(error);
    if (module !== undefined) return module.onError(error);
    if (process.listenerCount("uncaughtException") > 1) return;
    // Nobody else handles it, so let Node report it and exit as usual.
    process.off("uncaughtException", onUncaught);
    process.nextTick(() => {
      throw error;
    });
  });
}
