import type { Random } from "../../sim/random.js";
import type { FleetSpec } from "../../protocol/inputs.js";

/** The time and tokens of one turn of the model. */
export interface TurnUsage {
  time_s: number;
  outputTokens: number;
  /** How much the turn and its calls' results add to the context. */
  growth: number;
  /** Overload errors that the provider gives before it answers. */
  providerErrors: number;
}

export interface UsageFactors {
  pace: number;
  /** How far this turn's latency lies from the median, in standard deviations. */
  deviation: number;
  /** Multiplies the output. */
  verbosity: number;
}

export function drawUsage({ model, context }: FleetSpec, random: Random, factors: UsageFactors): TurnUsage {
  const outputTokens = Math.ceil(random.logNormal(model.output_tokens) * factors.verbosity);
  const time_s =
    factors.pace * random.logNormal(model.latency, factors.deviation) + outputTokens / model.tokens_per_second;
  return { time_s, outputTokens, growth: Math.round(random.logNormal(context.growth)), providerErrors: 0 };
}

/** Thinking streams like any output, but does not stay in the context. */
export function thinkingUsage({ model }: FleetSpec, time_s: number, growth: number): TurnUsage {
  return { time_s, outputTokens: Math.round(time_s * model.thinking_tokens_per_second), growth, providerErrors: 0 };
}
