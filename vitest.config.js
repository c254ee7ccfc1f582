import { readFileSync } from "node:fs";
import { availableParallelism } from "node:os";
import { join } from "node:path";
import { defineConfig } from "vitest/config";

const MINUTE_MS = 60_000;

/**
 * Tests import from src/, and get the build, which Node runs itself: through Vitest's loader the simulator is
 * several times slower. A test that mocks a module needs the loader, and keeps the source.
 */
const fromBuild = {
  name: "from-build",
  enforce: "pre",
  resolveId(id, importer) {
    const module = /^(?:\.\.\/)+src\/(.*)/.exec(id)?.[1];
    if (module === undefined || readFileSync(importer, "utf8").includes("vi.mock(")) return undefined;
    return join(import.meta.dirname, "dist", module);
  },
};
const project = (test) => ({ plugins: [fromBuild], test: { ...test, server: { deps: { external: [/\/dist\//] } } } });

export default defineConfig({
  test: {
    // Many tests mostly wait for a server or the clock.
    maxWorkers: availableParallelism() + 2,
    projects: [
      project({ name: "test", include: ["test/**/*.test.ts"], testTimeout: 2 * MINUTE_MS, hookTimeout: MINUTE_MS }),
      project({
        name: "verify",
        include: ["test/**/*.verify.ts"],
        testTimeout: 60 * MINUTE_MS,
        hookTimeout: 60 * MINUTE_MS,
        // Live runs keep time by the wall clock, so nothing else may load the machine.
        fileParallelism: false,
      }),
    ],
  },
});
