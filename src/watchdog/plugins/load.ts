import { readFileSync } from "node:fs";
import { createJiti, type TransformOptions } from "jiti";

/**
 * Compiles a module once, and returns a function that evaluates it anew and gives its default export. Variables at
 * its top level then start afresh in every run, so no result depends on which runs shared a worker.
 */
export function compileModule(file: string): () => Promise<unknown> {
  const compiler = createJiti(file, { fsCache: false });
  const compiled = new Map<string | undefined, { code: string }>();
  const transform = (options: TransformOptions): { code: string } => {
    const result = compiled.get(options.filename) ?? { code: compiler.transform(options) };
    compiled.set(options.filename, result);
    return result;
  };
  const jiti = createJiti(file, { fsCache: false, moduleCache: false, transform });
  const source = readFileSync(file, "utf8");
  // The compiler takes a while to load, which must not count against the module's time limit.
  compiler.transform({ source: "" });
  return async () => {
    const exports = await jiti.evalModule(source, { filename: file, async: true, forceTranspile: true });
    return (exports as { default?: unknown } | undefined)?.default ?? exports;
  };
}
