import type { Random } from "../../sim/random.js";
import type { FleetSpec } from "../../protocol/inputs.js";

/** A turn's output is a part of what it adds to the context. Real sessions show 0.43 to 0.61 in logarithms. */
const OUTPUT_GROWTH_CORRELATION = 0.45;

/** The time and tokens of one turn of the model. */
export interface TurnUsage {
  time_s: number;
  outputTokens: number;
  /** How much the turn and its calls' results add to the context. */
  growth: number;
  /** Overload errors that the provider gives before it answers. */
  providerErrors: number;
}

/** How far a stage's turns lean from the usual, in standard deviations. */
export interface Mood {
  output: number;
  growth: number;
  speed: number;
}

export interface UsageFactors {
  pace: number;
  /** How far this turn's latency lies from the median, in standard deviations. */
  deviation: number;
  /** Multiplies the output. */
  verbosity: number;
  mood: Mood;
}

export function drawMood(random: Random): Mood {
  const output = random.normal();
  return { output, growth: random.correlated(output, OUTPUT_GROWTH_CORRELATION), speed: random.normal() };
}

export function drawUsage({ model, context }: FleetSpec, random: Random, factors: UsageFactors): TurnUsage {
  const { mood, verbosity, pace, deviation } = factors;
  const ownOutput = random.normal();
  const ownGrowth = random.correlated(ownOutput, OUTPUT_GROWTH_CORRELATION);
  const output = random.logNormal(model.output_tokens, blend(mood.output, ownOutput, model.output_correlation));
  const growth = random.logNormal(context.growth, blend(mood.growth, ownGrowth, context.growth_correlation));
  const outputTokens = Math.ceil(output * verbosity);
  const speed = model.tokens_per_second * Math.exp(model.speed_sigma * mood.speed);
  const time_s = pace * random.logNormal(model.latency, deviation) + outputTokens / speed;
  return { time_s, outputTokens, growth: Math.round(growth), providerErrors: 0 };
}

/** Thinking streams like any output, but does not stay in the context. */
export function thinkingUsage({ model }: FleetSpec, time_s: number, growth: number): TurnUsage {
  return { time_s, outputTokens: Math.round(time_s * model.thinking_tokens_per_second), growth, providerErrors: 0 };
}

/** Still a standard normal value, so moods leave the spreads as they are. Two that share `shared` have this correlation. */
function blend(shared: number, own: number, correlation: number): number {
  return Math.sqrt(correlation) * shared + Math.sqrt(1 - correlation) * own;
}
