import { type Browser, chromium } from "playwright-core";
import { describe } from "vitest";
import { findProgram } from "../../src/live/child-processes.js";

const NEEDED = "needs Chromium: run scripts/install-browser.sh, or set FLEET_CHAOS_BROWSER";

/** The browser itself stays off the network. Playwright gives it a new profile. */
const FLAGS = [
  "--disable-gpu",
  "--disable-quic",
  "--no-first-run",
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-sync",
];

function findBrowser() {
  const names = [process.env.FLEET_CHAOS_BROWSER || [], "chromium", "chromium-browser", "google-chrome"].flat();
  return names.map(findProgram).find((path) => path !== undefined);
}

/** A headless Chromium. Close it in `afterAll`. */
export async function launchBrowser(): Promise<Browser> {
  const executablePath = findBrowser();
  if (executablePath === undefined) throw new Error(`This test ${NEEDED}`);
  return chromium.launch({ executablePath, args: FLAGS });
}

/** Without a browser these tests are skipped, but in CI they run, and fail. */
export function describeWithBrowser(name: string, tests: () => void) {
  if (findBrowser() !== undefined || process.env.CI === "true") describe(name, tests);
  else describe.skip(`${name} (${NEEDED})`, tests);
}
