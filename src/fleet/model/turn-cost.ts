import type { Chance } from "../../sim/random.js";
import type { FleetSpec } from "../../protocol/inputs.js";

/** What one turn of the model takes. */
export interface Effort {
  time_s: number;
  outputTokens: number;
  /** How much the turn and its calls' results add to the context. */
  growth: number;
  /** Overload errors that the provider gives before it answers. */
  providerErrors: number;
}

export interface Manner {
  pace: number;
  /** How far this turn's latency lies from the median, in standard deviations. */
  deviation: number;
  /** Multiplies the output. */
  wordiness: number;
}

export function drawEffort({ model, context }: FleetSpec, chance: Chance, manner: Manner): Effort {
  const outputTokens = Math.ceil(chance.spread(model.output_tokens) * manner.wordiness);
  const time_s = manner.pace * chance.spread(model.latency, manner.deviation) + outputTokens / model.tokens_per_second;
  return { time_s, outputTokens, growth: Math.round(chance.spread(context.growth)), providerErrors: 0 };
}

/** Thinking streams like any output, but does not stay in the context. */
export function thinkingFor({ model }: FleetSpec, time_s: number, growth: number): Effort {
  return { time_s, outputTokens: Math.round(time_s * model.thinking_tokens_per_second), growth, providerErrors: 0 };
}
