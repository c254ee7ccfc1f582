import { availableParallelism } from "node:os";
import { defineConfig } from "vitest/config";

const MINUTE_MS = 60_000;

export default defineConfig({
  test: {
    // Many tests mostly wait for a server or the clock.
    maxWorkers: availableParallelism() + 1,
    projects: [
      { test: { name: "test", include: ["test/**/*.test.ts"], testTimeout: 2 * MINUTE_MS, hookTimeout: MINUTE_MS } },
      {
        test: {
          name: "verify",
          include: ["test/**/*.verify.ts"],
          testTimeout: 60 * MINUTE_MS,
          hookTimeout: 60 * MINUTE_MS,
          // Live runs keep time by the wall clock, so nothing else may load the machine.
          fileParallelism: false,
        },
      },
    ],
  },
});
