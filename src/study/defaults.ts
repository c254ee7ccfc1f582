// A study's defaults and limits. They have their own file so that `--help` can show them without loading the study
// code.

/** Enough seeds for the gate's default margins. */
export const DEFAULT_SEEDS = 300;
/** After so many of the default seeds, a comparison checks which scenarios may stop. */
export const EARLY_CHECKS = [100, 150, 200];
/** One run of `healthy-day` costs as much as 24 others. */
export const HEALTHY_DAY_SEEDS = 2;
/** An ablation runs every scenario once for each defence, and pools the scenarios, so it needs fewer seeds. */
export const DEFAULT_ABLATION_SEEDS = 30;
export const DEFAULT_ABLATED_FLEET = "hardened";
/** False alarms per agent-day. */
export const DEFAULT_FALSE_ALARM_BUDGET = 1;

export const MAX_SEEDS = 1_000_000;
export const MAX_RUNS = 1_000_000;
export const MAX_WORKERS = 256;
export const MAX_SHARDS = 10_000;
export const MAX_SWEEP_POINTS = 200;
