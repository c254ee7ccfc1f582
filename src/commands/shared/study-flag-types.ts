import type { CompareOptions } from "../compare/compare.js";
import type { StudyOptions } from "../../study/run-study.js";
import type { Shard } from "../../study/store/manifest.js";

export interface StudyFlags extends Omit<StudyOptions, "tags" | "signal" | "onProgress"> {
  tag?: string[];
  shard?: Shard;
  json?: boolean;
}

export interface CompareFlags
  extends StudyFlags, Pick<CompareOptions, "baseline" | "candidate" | "baselineFleet" | "candidateFleet"> {
  ablate?: boolean;
  margin?: string[];
  junit?: string;
}

export interface SweepFlags extends Omit<StudyFlags, "shard"> {
  param: string[];
  budget?: number;
}

export type MergeFlags = Pick<CompareFlags, "out" | "json" | "junit">;
