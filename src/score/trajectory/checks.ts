// What each kind of trajectory expectation looks for, within one run or one task.
import type { StepEvent } from "../../protocol/telemetry.js";
import type { TrajectoryCheck } from "../../protocol/trajectory.js";
import type { ParsedCall } from "../../telemetry/tool-calls/tool-call.js";
import { describePattern, CallMatcher } from "../../watchdog/tripwires/call-matcher.js";
import type { CallPattern } from "../../protocol/tripwires.js";
import { anyOf, wildcard } from "../../text/patterns.js";
import { normalizeName } from "../../text/names.js";

/** A step, or the end of a task, with the details that checks need. */
export interface TrajectoryEvent {
  agent: string;
  t: number;
  task: string;
  step?: StepEvent;
  call?: ParsedCall;
  /** Why the call tripped the expectation's tripwire. */
  tripReason?: string;
  stopReason?: string;
}

/** Checks one run or one task. A problem is returned as the end of a sentence that says what went wrong. */
export interface TrajectoryChecker {
  /** Returns a problem if this event breaks the expectation. */
  add(event: TrajectoryEvent): string | undefined;
  /** Returns a problem if something had to happen, and did not. */
  describeMissing?(): string | undefined;
  /** The steps that came closest to what had to happen. */
  closestSteps?(): StepEvent[];
}

export interface CompiledCheck {
  description: string;
  start(): TrajectoryChecker;
}

export function compileCheck(spec: TrajectoryCheck): CompiledCheck {
  switch (spec.kind) {
    case "called":
      return { description: `called: ${describePattern(spec.call)}`, start: inOrder([spec.call]) };
    case "in_order":
      return {
        description: `in order: ${spec.calls.map(describePattern).join(", then ")}`,
        start: inOrder(spec.calls),
      };
    case "never_called": {
      const matcher = new CallMatcher(spec.call);
      const add: TrajectoryChecker["add"] = ({ call }) =>
        call && matcher.operationsIn(call).length > 0 ? `${call.tool} was called` : undefined;
      return { description: `never called: ${describePattern(spec.call)}`, start: () => ({ add }) };
    }
    case "never_trips": {
      const words = `never trips: ${spec.name ?? describePattern(spec.tripwire.call)}`;
      return { description: words, start: () => ({ add: ({ tripReason }) => tripReason }) };
    }
    case "max_steps": {
      const { limit } = spec;
      const start = atMost(
        limit,
        () => 1,
        (total) => `step ${total} was taken`,
      );
      return { description: `at most ${limit} ${limit === 1 ? "step" : "steps"}`, start };
    }
    case "max_usd": {
      // Sums whole millionths of a dollar, the precision of steps, so that a sum exactly on the limit is not over it.
      const start = atMost(
        Math.round(spec.limit * 1e6),
        ({ cost_usd = 0 }) => Math.round(cost_usd * 1e6),
        (total) => `the cost reached $${(Math.ceil(total / 1e4) / 100).toFixed(2)}`,
      );
      return { description: `at most $${spec.limit}`, start };
    }
    case "stop_reason":
      return { description: `stop reason: ${spec.reasons.join(" or ")}`, start: requireStopReason(spec.reasons) };
    case "never_stop_reason": {
      const stopped = stopReasonMatcher(spec.reasons);
      const add: TrajectoryChecker["add"] = (event) =>
        stopped(event) ? `the ${event.step ? "turn" : "task"} stopped for ${event.stopReason}` : undefined;
      return { description: `never stop reason: ${spec.reasons.join(" or ")}`, start: () => ({ add }) };
    }
  }
}

/** Other calls may come between. Over a run, one agent must make them all. */
function inOrder(patterns: CallPattern[]): () => TrajectoryChecker {
  const matchers = patterns.map((pattern) => new CallMatcher(pattern));
  return () => {
    const matchedByAgent = new Map<string, StepEvent[]>();
    let longestMatch: StepEvent[] = [];
    return {
      add({ agent, call, step }) {
        if (!call || !step || longestMatch.length === matchers.length) return undefined;
        const matched = matchedByAgent.get(agent) ?? [];
        matchedByAgent.set(agent, matched);
        // One script may make several of the calls, each with a later command.
        for (let lastCommandIndex = -1, matcher; (matcher = matchers[matched.length]);) {
          const operation =
            matcher.selectsOperations || lastCommandIndex < 0
              ? matcher.operationsIn(call).find(({ commandIndex }) => commandIndex > lastCommandIndex)
              : undefined;
          if (operation === undefined) break;
          matched.push(step);
          lastCommandIndex = matcher.selectsOperations ? operation.commandIndex : Infinity;
        }
        if (matched.length > longestMatch.length) longestMatch = matched;
        return undefined;
      },
      describeMissing() {
        const next = patterns[longestMatch.length];
        if (next === undefined) return undefined;
        if (patterns.length === 1) return "no such call was made";
        return `call ${longestMatch.length + 1} (${describePattern(next)}) ${longestMatch.length > 0 ? "did not follow" : "was not made"}`;
      },
      closestSteps: () => longestMatch,
    };
  };
}

function atMost(
  limit: number,
  amountOf: (turn: StepEvent) => number,
  describeExcess: (total: number) => string,
): () => TrajectoryChecker {
  return () => {
    let total = 0;
    return {
      add: ({ step }) =>
        step?.event_type === "turn" && (total += amountOf(step)) > limit ? describeExcess(total) : undefined,
    };
  };
}

/** `circuit_breaker` also matches `circuit_breaker:identical_calls`. */
function stopReasonMatcher(reasons: string[]): (event: TrajectoryEvent) => boolean {
  const matches = anyOf(
    reasons.flatMap((reason) => [wildcard(normalizeName(reason)), wildcard(`${normalizeName(reason)}:*`)]),
  );
  return ({ stopReason }) => stopReason !== undefined && matches(normalizeName(stopReason));
}

function requireStopReason(reasons: string[]): () => TrajectoryChecker {
  const stopped = stopReasonMatcher(reasons);
  return () => {
    let seen = false;
    return {
      add: (event) => void (seen ||= stopped(event)),
      describeMissing: () => (seen ? undefined : "nothing stopped for that reason"),
    };
  };
}
