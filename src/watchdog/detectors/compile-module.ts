// A module's top-level variables start afresh in every run, so that no result depends on which runs shared a worker.
import { readFileSync } from "node:fs";
import { runInThisContext } from "node:vm";
import { createJiti, type TransformOptions } from "jiti";

/** What jiti passes to a module, in order. This is not part of its API, so package.json pins jiti's minor version. */
const PARAMETERS = "exports, require, module, __filename, __dirname, jitiImport, jitiESMResolve";
const COMPILED_FILES = "fleet-chaos:compiled-files";

export interface CompiledModule {
  /** Evaluates the module anew, and returns its default export. */
  evaluate(): Promise<unknown>;
  /** Cancels the module's timers, which would otherwise pile up run after run and keep the process alive. */
  clearTimers(): void;
}

export function compileModule(file: string): CompiledModule {
  const source = readFileSync(file, "utf8");
  const compiler = createJiti(file, { fsCache: false });
  // Loads the compiler now, so that this does not count against the module's time limit.
  compiler.transform({ source: "export default 0 as number", ts: true });

  const timers: NodeJS.Timeout[] = [];
  const clearTimers = (): void => timers.splice(0).forEach(clearTimeout);
  const apply = (...call: Parameters<typeof Reflect.apply>): NodeJS.Timeout => {
    const timer = Reflect.apply(...call) as NodeJS.Timeout;
    timers.push(timer);
    return timer;
  };
  const trackedTimers = [setTimeout, setInterval].map((setTimer) => new Proxy(setTimer, { apply }));

  // Each file becomes a function once, and jiti gets one line that calls it. If jiti evaluated the file's text in every
  // run, V8 would optimise that code again each time, which doubles the cost of a run.
  const files = new Map<string, unknown>();
  const transform = (options: TransformOptions): { code: string } => {
    const { filename, async } = options;
    const key = `${async} ${filename}`;
    if (!files.has(key)) {
      const body = `(${async ? "async " : ""}function (${PARAMETERS}) { ${compiler.transform(options)}\n})`;
      const withTimers = runInThisContext(`(setTimeout, setInterval) => ${body}`, { filename });
      files.set(key, withTimers(...trackedTimers));
    }
    return { code: `return require("${COMPILED_FILES}").files.get(${JSON.stringify(key)}).apply(this, arguments);` };
  };
  const virtualModules = { [COMPILED_FILES]: { files } };
  const jiti = createJiti(file, { fsCache: false, moduleCache: false, transform, virtualModules });

  return {
    async evaluate() {
      clearTimers();
      const exports = await jiti.evalModule(source, { filename: file, async: true, forceTranspile: true });
      return (exports as { default?: unknown } | undefined)?.default ?? exports;
    },
    clearTimers,
  };
}
