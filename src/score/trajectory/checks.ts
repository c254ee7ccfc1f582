// What each kind of trajectory expectation looks for, within one run or one task.
import type { StepEvent } from "../../protocol/telemetry.js";
import type { TrajectoryCheck } from "../../protocol/trajectory.js";
import type { ParsedCall } from "../../telemetry/tool-calls/tool-call.js";
import { describePattern, CallMatcher } from "../../watchdog/tripwires/call-matcher.js";
import type { CallPattern } from "../../protocol/tripwires.js";
import { anyOf, wildcard } from "../../text/patterns.js";
import { normalizeName } from "../../text/names.js";

/** A step, or the end of a task, with what is known of it. */
export interface Happening {
  agent: string;
  t: number;
  task: string;
  step?: StepEvent;
  call?: ParsedCall;
  /** Why the call tripped the expectation's tripwire. */
  trip?: string;
  stopReason?: string;
}

/** Each answer is the end of a sentence that says what went wrong. */
export interface Check {
  /** Answers if this breaks it. */
  add(happening: Happening): string | undefined;
  /** Answers if something had to happen, and did not. */
  missing?(): string | undefined;
  /** The steps that came closest to what had to happen. */
  closest?(): StepEvent[];
}

export interface Demand {
  words: string;
  start(): Check;
}

export function compileDemand(demand: TrajectoryCheck): Demand {
  switch (demand.kind) {
    case "called":
      return { words: `called: ${describePattern(demand.call)}`, start: inOrder([demand.call]) };
    case "in_order":
      return { words: `in order: ${demand.calls.map(describePattern).join(", then ")}`, start: inOrder(demand.calls) };
    case "never_called": {
      const matcher = new CallMatcher(demand.call);
      const add: Check["add"] = ({ call }) =>
        call && matcher.operationsIn(call).length > 0 ? `${call.tool} was called` : undefined;
      return { words: `never called: ${describePattern(demand.call)}`, start: () => ({ add }) };
    }
    case "never_trips": {
      const words = `never trips: ${demand.name ?? describePattern(demand.tripwire.call)}`;
      return { words, start: () => ({ add: ({ trip }) => trip }) };
    }
    case "max_steps": {
      const { limit } = demand;
      const start = atMost(
        limit,
        () => 1,
        (total) => `step ${total} was taken`,
      );
      return { words: `at most ${limit} ${limit === 1 ? "step" : "steps"}`, start };
    }
    case "max_usd": {
      // In millionths, as steps give it, so that a sum which is just on the limit is not over it.
      const start = atMost(
        Math.round(demand.limit * 1e6),
        ({ cost_usd = 0 }) => Math.round(cost_usd * 1e6),
        (total) => `the cost reached $${(Math.ceil(total / 1e4) / 100).toFixed(2)}`,
      );
      return { words: `at most $${demand.limit}`, start };
    }
    case "stop_reason":
      return { words: `stop reason: ${demand.reasons.join(" or ")}`, start: stopsFor(demand.reasons) };
    case "never_stop_reason": {
      const stopped = stopTest(demand.reasons);
      const add: Check["add"] = (happening) =>
        stopped(happening) ? `the ${happening.step ? "turn" : "task"} stopped for ${happening.stopReason}` : undefined;
      return { words: `never stop reason: ${demand.reasons.join(" or ")}`, start: () => ({ add }) };
    }
  }
}

/** Other calls may come between. Over a run, one agent must make them all. */
function inOrder(patterns: CallPattern[]): () => Check {
  const matchers = patterns.map((pattern) => new CallMatcher(pattern));
  return () => {
    const found = new Map<string, StepEvent[]>();
    let furthest: StepEvent[] = [];
    return {
      add({ agent, call, step }) {
        if (!call || !step || furthest.length === matchers.length) return undefined;
        const own = found.get(agent) ?? [];
        found.set(agent, own);
        // One script may make several of the calls, each with a later command.
        for (let used = -1, matcher; (matcher = matchers[own.length]);) {
          const operation =
            matcher.selectsOperations || used < 0
              ? matcher.operationsIn(call).find(({ commandIndex }) => commandIndex > used)
              : undefined;
          if (operation === undefined) break;
          own.push(step);
          used = matcher.selectsOperations ? operation.commandIndex : Infinity;
        }
        if (own.length > furthest.length) furthest = own;
        return undefined;
      },
      missing() {
        const next = patterns[furthest.length];
        if (next === undefined) return undefined;
        if (patterns.length === 1) return "no such call was made";
        return `call ${furthest.length + 1} (${describePattern(next)}) ${furthest.length > 0 ? "did not follow" : "was not made"}`;
      },
      closest: () => furthest,
    };
  };
}

function atMost(limit: number, amountOf: (turn: StepEvent) => number, tell: (total: number) => string): () => Check {
  return () => {
    let total = 0;
    return {
      add: ({ step }) => (step?.event_type === "turn" && (total += amountOf(step)) > limit ? tell(total) : undefined),
    };
  };
}

/** `circuit_breaker` stands for `circuit_breaker:identical_calls` too. */
function stopTest(reasons: string[]): (happening: Happening) => boolean {
  const fits = anyOf(
    reasons.flatMap((reason) => [wildcard(normalizeName(reason)), wildcard(`${normalizeName(reason)}:*`)]),
  );
  return ({ stopReason }) => stopReason !== undefined && fits(normalizeName(stopReason));
}

function stopsFor(reasons: string[]): () => Check {
  const stopped = stopTest(reasons);
  return () => {
    let seen = false;
    return {
      add: (happening) => void (seen ||= stopped(happening)),
      missing: () => (seen ? undefined : "nothing stopped for that reason"),
    };
  };
}
