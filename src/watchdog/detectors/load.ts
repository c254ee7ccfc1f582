import { randomUUID } from "node:crypto";
import { readFileSync } from "node:fs";
import { runInThisContext } from "node:vm";
import { createJiti, type TransformOptions } from "jiti";

/** What jiti hands to a module, in order. They are not part of its API, so package.json holds it to one minor version. */
const PARAMETERS = "exports, require, module, __filename, __dirname, jitiImport, jitiESMResolve";
const BODIES_KEY = "fleet-chaos.module-bodies";
const bodies = ((globalThis as Record<symbol, unknown>)[Symbol.for(BODIES_KEY)] ??= new Map()) as Map<string, unknown>;

export interface CompiledModule {
  /** Evaluates the module anew, and gives its default export. */
  evaluate(): Promise<unknown>;
  release(): void;
}

/**
 * Variables at a module's top level start afresh in every run, so that no result depends on which runs shared a
 * worker. Each file is still compiled only once, and jiti gets a line that calls it: V8 would otherwise optimise the
 * same code again in every run, which costs more than the run.
 */
export function compileModule(file: string): CompiledModule {
  const source = readFileSync(file, "utf8");
  const compiler = createJiti(file, { fsCache: false });
  // The compiler takes a while to load, which must not count against the module's time limit.
  compiler.transform({ source: "export default 0 as number", ts: true });

  // Left running, a module's timers would pile up run after run, and keep the process from ending.
  const timers: NodeJS.Timeout[] = [];
  const endTimers = (): void => timers.splice(0).forEach(clearTimeout);
  const ownTimers = [setTimeout, setInterval].map(
    (set) =>
      new Proxy(set, {
        apply(...call): NodeJS.Timeout {
          const timer = Reflect.apply(...call) as NodeJS.Timeout;
          timers.push(timer);
          return timer;
        },
      }),
  );

  const owner = randomUUID();
  const transform = (options: TransformOptions): { code: string } => {
    const { filename, async } = options;
    const key = `${owner} ${async} ${filename}`;
    if (!bodies.has(key)) {
      const body = `(${async ? "async " : ""}function (${PARAMETERS}) { ${compiler.transform(options)}\n})`;
      bodies.set(key, runInThisContext(`(setTimeout, setInterval) => ${body}`, { filename })(...ownTimers));
    }
    return {
      code: `return globalThis[Symbol.for("${BODIES_KEY}")].get(${JSON.stringify(key)}).apply(this, arguments);`,
    };
  };
  const jiti = createJiti(file, { fsCache: false, moduleCache: false, transform });

  return {
    async evaluate() {
      endTimers();
      const exports = await jiti.evalModule(source, { filename: file, async: true, forceTranspile: true });
      return (exports as { default?: unknown } | undefined)?.default ?? exports;
    },
    release() {
      endTimers();
      for (const key of bodies.keys()) if (key.startsWith(owner)) bodies.delete(key);
    },
  };
}
