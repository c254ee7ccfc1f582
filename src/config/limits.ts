const DAY_S = 86_400;

/** The most that scenario, fleet and watchdog files may hold. docs/scenarios.md lists these. */
export const LIMITS = {
  file_bytes: 1024 * 1024,
  aliases: 10_000,
  /** Keys and values in one file, and their characters, once its aliases are filled in. */
  values: 100_000,
  characters: 4_000_000,
  nesting: 32,
  extends: 32,
  agents: 1000,
  faults: 1000,
  rules: 1000,
  tripwires: 100,
  trajectory_expectations: 100,
  /** In one list of a call pattern, and calls in one `in_order`. */
  patterns: 100,
  pattern_characters: 1000,
  run_s: 90 * DAY_S,
  /** Any other time in a file. */
  time_s: 365 * DAY_S,
  speed: 10_000,
  expression_characters: 4000,
  briefing_characters: 10_000,
  hints: 100,
  hint_characters: 2000,
  /** One answer of a detector. */
  answer_alarms: 10_000,
  answer_characters: 4_000_000,
  problems_shown: 100,
  /** Checking stops here: such a file is not the one that was meant. */
  problems: 1000,
} as const;

export const MAX_SEED = 2 ** 32 - 1;
