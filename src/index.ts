// The library's whole surface. Whatever is added here must keep working in every later release.
export { compare, measure, run } from "./library.js";
export type { RunOptions } from "./run/library.js";
export type { MeasureOptions, MeasureResult } from "./study/measure.js";
export type { CompareOptions } from "./study/compare.js";
export type { CompareResult } from "./study/comparison.js";
export { InputError, RunError } from "./protocol/errors.js";

export type { IncidentResult, RunResult } from "./protocol/result.js";
export type { Alarm, Detector, StartDetector, Tick } from "./protocol/alarm.js";
export type {
  HeartbeatEvent,
  InboxEvent,
  LogEvent,
  RemedyEvent,
  RolloutEvent,
  StatusEvent,
  StepEvent,
  TaskEvent,
  Telemetry,
} from "./protocol/telemetry.js";
