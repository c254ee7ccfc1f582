// The library's whole surface. Whatever is added here must keep working in every later release.
export { compare, measure, run } from "./commands/public-api.js";
export type { RunOptions } from "./commands/run/public-api.js";
export type { MeasureOptions, MeasureResult } from "./commands/measure/measure.js";
export type { CompareOptions } from "./commands/compare/compare.js";
export type { CompareResult } from "./commands/compare/result.js";
export { InputError, RunError } from "./protocol/errors.js";

export type { IncidentResult, RunResult } from "./protocol/result.js";
export type { RecordedRunResult } from "./score/recorded/recorded-result.js";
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
