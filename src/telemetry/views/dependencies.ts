/**
 * The parts of an agent's view, as bits. The view notes which of them each event changes, and a signal names those
 * that it reads, so that a rule is left alone while nothing that decides it has changed.
 */
export const Dependency = {
  /** A log line, a remedy, a rollout, a new session, or telemetry that is lost or late, among others: any signal may change. */
  catchAll: 1,
  heartbeat: 2,
  /** A heartbeat whose status or task differs from the one before. */
  activity: 4,
  status: 8,
  inbox: 16,
  task: 32,
  turn: 64,
  call: 128,
  /** The result of a call that failed, or that ends a run of failures. */
  failure: 256,
  /** A call that repeats earlier ones, or that stops doing so. */
  repeat: 512,
  overwrite: 1024,
  /** A turn that counts towards the context's steady growth. */
  growth: 2048,
  /** An `inbox` whose figures differ from those before. */
  inboxCounts: 4096,
  /** Any event about any agent, a copy included. */
  anyEvent: 8192,
} as const;

export const DEPENDENCY_COUNT = Object.keys(Dependency).length;
