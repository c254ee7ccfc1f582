import { describe } from "vitest";
import { hasLocalNats, startLocalServer } from "../../src/live/nats/local-server.js";

/** A real nats-server with JetStream on loopback, which stands for someone else's. */
export function startTestServer(extraArgs: string[] = []) {
  return startLocalServer(undefined, extraArgs);
}

/** Without a nats-server these tests are skipped, but in CI they run, and fail. */
export function describeWithNats(name: string, tests: () => void) {
  if (hasLocalNats() || process.env.CI === "true") describe(name, tests);
  else describe.skip(`${name} (needs nats-server: run scripts/install-nats.sh)`, tests);
}
