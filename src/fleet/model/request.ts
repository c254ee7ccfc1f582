// What the client does when a request to the model goes wrong.
import { type Routine, waitFor } from "../../sim/coroutine.js";
import { type AgentRuntime, wasteTime } from "../agent/runtime.js";
import type { RequestFailure } from "./provider.js";

const MAX_BACKOFF_S = 60;
/** How long an agent sleeps after a request that its client has given up. */
const WAKE_AFTER_S = 60;
/** Why a healthy agent's request fails for good, once. Its token is refreshed, or the limit was one for a minute. */
const PASSING_FAILURES = ["overloaded", "usage_limit", "login_expired"] as const;

/** Sends a request until its answer begins. The first `overloads` tries fail anyway. Returns how long it stalled. */
export function* sendRequest(runtime: AgentRuntime, overloads: number): Routine<number> {
  const { provider, errors, ledger } = runtime.agent;
  for (let attempt = 1; ; attempt++) {
    const failure = attempt <= overloads ? { error: errors.text("overloaded"), retried: true } : provider.failure();
    if (failure === undefined) return 0;
    if ("error" in failure) {
      yield* reportFailure(runtime, failure, attempt);
    } else if (failure.delay_s < Infinity) {
      yield* wasteTime(runtime, failure.delay_s);
      return failure.delay_s;
    } else {
      ledger.currentKind = "wasted";
      yield* waitFor((resume) => (provider.onHangEnd = resume));
      ledger.record("wasted");
    }
  }
}

export function failRequestOnce(runtime: AgentRuntime): Routine {
  const { errors, world, name } = runtime.agent;
  const kind = world.random(name, `failed request at ${world.t}`).pick(PASSING_FAILURES);
  return reportFailure(runtime, { error: errors.text(kind), retried: false }, 1);
}

/** Returns how long the answer took to begin. */
export function* stallOnce(runtime: AgentRuntime): Routine<number> {
  const { stallRandom, world } = runtime.agent;
  const time_s = stallRandom.logNormal(world.spec.look_alikes.stalls.time);
  yield* wasteTime(runtime, time_s);
  return time_s;
}

function reportFailure(runtime: AgentRuntime, { error, retried }: RequestFailure, attempt: number): Routine {
  const { world, name } = runtime.agent;
  const wait_s = retried ? Math.min(MAX_BACKOFF_S, 2 ** attempt) : WAKE_AFTER_S;
  if (retried) world.log(name, "warn", `API error: ${error}. Retrying in ${wait_s} s (attempt ${attempt})`);
  else world.log(name, "error", `API error: ${error}`);
  return wasteTime(runtime, wait_s);
}
