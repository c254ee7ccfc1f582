import { it } from "vitest";
import { findProgram } from "../../src/live/child-processes.js";

/** Without Python these tests are skipped, but in CI they run, and fail. */
export function itWithPython(name: string, test: () => Promise<void>) {
  if (findProgram("python3") !== undefined || process.env.CI === "true") it(name, test);
  else it.skip(`${name} (needs python3 on the PATH)`, test);
}
