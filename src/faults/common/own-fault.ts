// Makes a fault of a team's own definition.
import { z } from "zod";
import { CHECKOUT } from "../../fleet/model/session.js";
import type { Call, Tool } from "../../fleet/tools/call.js";
import type { FaultDefinition } from "../../protocol/own-fault.js";
import type { CallPattern } from "../../protocol/tripwires.js";
import { ParsedCall } from "../../telemetry/tool-calls/tool-call.js";
import { formatDuration, quote } from "../../text/format.js";
import { CallMatcher, describePattern } from "../../watchdog/tripwires/call-matcher.js";
import type { Random } from "../../sim/random.js";
import type { Fault } from "../fault.js";
import { callAt, isAtTurn } from "./agent-state.js";
import { curesOf, type Failure, injectFailure } from "./failure.js";
import { drawStrength } from "./variation.js";

const NO_OPTIONS = z.strictObject({});

/** `inject` reads the definition anew, since a fork may change it until then. */
export function ownFault(definition: FaultDefinition): Fault {
  const { name, description, scope, calls, cured_by } = definition;
  const matches = calls && matcherOf(calls);
  const cures = curesOf(scope, cured_by);
  const effect = describeEffect(definition);
  return {
    name,
    summary: description.replace(/[\p{L}\p{N}]$/u, "$&.") || `A fault of your own, in the ${scope}.`,
    scope,
    options: NO_OPTIONS,
    modes: { own: { summary: effect, cures } },
    symptoms: symptomsOf(definition),
    runbook: [{ action: cures[0]?.[0] ?? "page_human" }],

    missingTool: (_options, { tools, shell, reader }) => {
      const called = tools.filter((tool) => tool.weight > 0 || tool === shell || tool === reader);
      return calls && toolsMatching(calls, called).length === 0 ? `a call with ${describePattern(calls)}` : undefined;
    },

    canInject(target, event) {
      if (matches === undefined) return isAtTurn(target, event);
      const call = callAt(target, event);
      return call !== undefined && matches(call);
    },

    inject(target) {
      const { share, pace, scope, cured_by } = definition;
      const strength = drawStrength({ ...target, options: { share, pace } });
      const drawn = drawEffect(definition, target.variation("wording"));
      const tools = calls && toolsMatching(calls, target.agent.toolbox.tools).map((tool) => tool.name);
      return injectFailure(target, {
        scope,
        cured_by,
        tools,
        affects: matches,
        effect: drawn,
        strikes: strength.strikes,
        detail: `${calls ? describePattern(calls) : "requests to the model"}: ${describeDrawn(drawn)}${strength.detail}`,
      });
    },
  };
}

/** The tools whose calls the pattern can match. */
export function toolsMatching<T extends Pick<Tool, "name" | "kind">>(
  { tool, command }: CallPattern,
  tools: readonly T[],
): T[] {
  const matcher = new CallMatcher({ tool });
  return tools.filter(
    ({ name, kind }) => (command === undefined || kind === "shell") && matcher.operationsIn(parse(name, {})).length > 0,
  );
}

function matcherOf(pattern: CallPattern): (call: Call) => boolean {
  const matcher = new CallMatcher(pattern);
  return ({ tool, args }) => matcher.operationsIn(parse(tool.name, args)).length > 0;
}

const parse = (tool_name: string, tool_args: Call["args"]): ParsedCall =>
  new ParsedCall({ tool_name, tool_args }, CHECKOUT, CHECKOUT);

function drawEffect({ error, delay, result }: FaultDefinition, random: Random): Failure["effect"] {
  if (error) return { error: random.pick(error) };
  if (result) return { result: random.pick(result) };
  return delay ? { delay: random.between(delay) } : { hang: true };
}

function describeDrawn(effect: Failure["effect"]): string {
  if ("error" in effect) return `the error ${quote(effect.error)}`;
  if ("result" in effect) return `the result ${quote(effect.result)}`;
  return "delay" in effect ? `${formatDuration(Math.round(effect.delay * 1000) / 1000)} late` : "no answer";
}

function describeEffect({ calls, error, delay, result, share }: FaultDefinition): string {
  const subject = calls ? `calls with ${describePattern(calls)}` : "requests to the model";
  const portion = share < 1 ? `${Number((share * 100).toPrecision(3))}% of the` : "The";
  const late = delay && [...new Set([delay.min, delay.max])].map(formatDuration).join(" to ");
  const effect = error
    ? "fail"
    : result
      ? "get a useless result"
      : late
        ? `are answered ${late} late`
        : "get no answer";
  return `${portion} ${subject} ${effect}.`;
}

function symptomsOf({ calls, error, result }: FaultDefinition): string[] {
  if (!calls) return error ? ["log.provider_errors", "turn.failed_requests", "turn.age_s"] : ["turn.waiting_s"];
  if (error) return ["failing.attempts", "failure.streak", "log.errors_5m"];
  return result ? ["calls.repeats", "failure.streak"] : ["calls.oldest_open_s"];
}
