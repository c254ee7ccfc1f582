// A fault is a family: each incident draws its wording, strength and pace, unless an option pins them.
import { z } from "zod";
import { ERROR_TEXTS, type ErrorTextKind, VAGUE_SHARE } from "../../fleet/error-texts.js";
import type { Range } from "../../protocol/inputs.js";
import { PACES } from "../../protocol/own-fault.js";
import { choice, share } from "../../text/value-codecs.js";
import type { FaultTarget } from "../fault.js";

const MAX_ERROR_LENGTH = 2000;

// No data says how often real incidents are faint, so all of these are assumptions.
const FULL_STRENGTH_SHARE = 0.5;
const PARTIAL_STRENGTH = { min: 0.3, max: 0.9 };
const PACE_WEIGHTS = [3, 1, 1];
const CREEP_S = { min: 300, max: 1200 };
const CREEP_FROM = 0.2;
const ON_S = { min: 120, max: 360 };
const OFF_S = { min: 60, max: 240 };

export const WORDING = {
  wording: choice(["clear", "vague"]).optional().describe("Whether the error's words name its cause"),
  error: z.string().trim().min(1).max(MAX_ERROR_LENGTH).optional().describe("The error's exact words"),
};
export const PACE = {
  pace: choice(PACES).optional().describe("`sudden`, `creeping` or `intermittent`"),
};
export const STRENGTH = {
  share: share
    .refine((value) => value > 0, "must be above 0%")
    .optional()
    .describe("The share of calls or turns that it affects"),
  ...PACE,
};

/** For a mode's `ignores`. */
export const NO_WORDING = Object.keys(WORDING);
export const NO_STRENGTH = Object.keys(STRENGTH);

type OptionsOf<Shape extends z.ZodRawShape> = z.output<z.ZodObject<Shape>>;
export type WordingOptions = OptionsOf<typeof WORDING>;
export type StrengthOptions = OptionsOf<typeof STRENGTH>;

export interface Strength {
  /** How far the fault has developed by now, from 0 to 1. */
  level: () => number;
  /** Whether it affects this call or turn. It always affects the first, which is its onset. */
  strikes: () => boolean;
  /** For a cause's `detail`. Empty for a sudden fault at full strength. */
  detail: string;
}

export function drawWording({ options, variation }: FaultTarget<WordingOptions>, kind: ErrorTextKind): string {
  const random = variation("wording");
  const drawn = random.happens(VAGUE_SHARE) ? "vague" : "clear";
  return options.error ?? random.pick(ERROR_TEXTS[kind][options.wording ?? drawn]);
}

/** For an error that the agent's ordinary code reports. */
export function setWording(target: FaultTarget<WordingOptions>, kind: ErrorTextKind): void {
  const { agent, options } = target;
  if (options.error === undefined) agent.errors.set(kind, drawWording(target, kind));
  else agent.errors.pinned.set(kind, options.error);
}

export function drawStrength(target: FaultTarget<StrengthOptions>): Strength {
  const { agent, options, variation } = target;
  const { scheduler } = agent.world;
  const random = variation("strength");
  const [isFull, partial] = [random.happens(FULL_STRENGTH_SHARE), random.between(PARTIAL_STRENGTH)];
  const drawnPace = PACES[random.weighted(PACE_WEIGHTS)] as (typeof PACES)[number];
  const { share: affected = isFull ? 1 : partial, pace = drawnPace } = options;
  const [creep_s, on_s, off_s] = [random.between(CREEP_S), random.between(ON_S), random.between(OFF_S)];
  const start = scheduler.now;
  function level(): number {
    const age_s = scheduler.now - start;
    if (pace === "creeping") return Math.min(1, CREEP_FROM + ((1 - CREEP_FROM) * age_s) / creep_s);
    return pace === "intermittent" && age_s % (on_s + off_s) >= on_s ? 0 : 1;
  }
  let asked = 0;
  return {
    level,
    strikes: () => asked++ === 0 || target.random.happens(affected * level()),
    detail: `${affected < 1 ? `, ${Math.round(affected * 100)}% of the time` : ""}${pace === "sudden" ? "" : `, ${pace}`}`,
  };
}

/** A size between `min` and `max`, of which each doubling is as likely as the next. */
export function drawSize({ variation }: Pick<FaultTarget<unknown>, "variation">, range: Range): number {
  return variation("size").logUniform(range);
}
