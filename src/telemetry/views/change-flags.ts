/**
 * The parts of an agent's view that a signal can depend on, as bit flags. The view marks the parts that each event
 * changes, and each signal declares the parts that it reads. A false rule is skipped until one of its parts changes.
 */
export const Dependency = {
  /**
   * Every signal depends on this. It marks rare events, such as a log line, remedy, rollout, new session or lost event.
   */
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
  /** A change in the count of whole-file overwrites. */
  overwrite: 1024,
  /** A turn that counts towards the context's steady growth. */
  growth: 2048,
  /** An `inbox` whose values differ from the previous one's. */
  inboxCounts: 4096,
  /** Any event about any agent, even a duplicate. */
  anyEvent: 8192,
  /** A change in the count of turns in a row that ended with no call. */
  stop: 16_384,
} as const;

export const DEPENDENCY_COUNT = Object.keys(Dependency).length;
