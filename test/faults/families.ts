import { expect, it } from "vitest";
import { loadInputs } from "../../src/config/inputs.js";
import { ERROR_TEXTS, type ErrorTextKind } from "../../src/fleet/error-texts.js";
import { wordingIn } from "../support/fault-families.js";
import { recordRun, seedsFrom } from "../support/runs.js";

/** The scenarios whose fault has an error text, and its kind. */
export const WORDED: [string, ErrorTextKind][] = [
  ["mcp-drop", "disconnected"],
  ["provider-outage-usage-limit", "usage_limit"],
  ["permission-denied", "denied"],
  ["mcp-drop-flap", "disconnected"],
  ["mcp-drop-one-server", "disconnected"],
  ["mcp-drop-tools-gone", "unknown_tool"],
  ["provider-outage", "overloaded"],
  ["provider-outage-login-expired", "login_expired"],
  ["stale-git", "merge_conflict"],
  ["context-rot", "failed_check"],
  ["premature-stop-gives-up", "gave_up"],
  ["state-drift", "write_conflict"],
  ["state-drift-file", "stale_file"],
  ["state-drift-schema", "schema"],
  ["stop-hook-loop", "stop_refused"],
  ["store-outage", "store_unavailable"],
  ["tool-failure", "timeout"],
  ["tool-failure-forbidden", "forbidden"],
  ["tool-failure-malformed", "malformed"],
  ["tool-failure-rate-limit", "rate_limit"],
  ["tool-hallucination", "unknown_tool"],
  ["tool-hallucination-args", "bad_arguments"],
  ["truncated-observation", "truncated"],
];

/** The first wording of this kind that the struck agent's telemetry shows from the onset on. */
export async function wordingOf(scenario: string, kind: ErrorTextKind, seed: number, more: string[] = []) {
  const set = ["fleet.agents=[cto]", "scenario.faults.0.at=0s", ...more];
  const { events, result } = await recordRun(loadInputs({ scenario, watchdog: "none", set }), seed);
  const { onset_s, injected_s } = result.incidents[0]!;
  // A cut listing seldom does harm.
  const from = kind === "truncated" ? injected_s : onset_s;
  const since = events.filter(({ t }) => t >= (from ?? Infinity));
  for (const event of since) {
    if (!["step", "log", "task"].includes(event.type)) continue;
    const wording = Object.values(event).map((value) => typeof value === "string" && wordingIn(value, kind));
    if (wording.some(Boolean)) return wording.find(Boolean) as string;
  }
  return undefined;
}

export function wordingSuite(scenarios: typeof WORDED, seeds: number) {
  it.each(scenarios)("%s shows four clear wordings or more, and vague ones", async (scenario, kind) => {
    const seen = new Set();
    for (const seed of seedsFrom(1, seeds)) seen.add(await wordingOf(scenario, kind, seed));
    expect(ERROR_TEXTS[kind].clear.filter((text) => seen.has(text)).length).toBeGreaterThanOrEqual(4);
    expect(ERROR_TEXTS[kind].vague.filter((text) => seen.has(text))).not.toEqual([]);
  });
}
