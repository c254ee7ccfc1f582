/** The look-alikes that `null` turns off. */
const LOOK_ALIKES = [
  "failed_checks",
  "truncated_listings",
  "failed_requests",
  "impossible_tasks",
  "unpushed_tasks",
  "reviews",
  "context_refills",
  "write_conflicts",
  "stale_pulls",
  "test_credentials",
  "heartbeat_gaps",
  "telemetry_gaps",
  "broker_blips",
  "store_blips",
  "forced_rollouts",
  "oom_kills",
  "refused_stops",
  "stalls",
];

/** `--set` overrides for a test of one mechanism, in which only a fault may show a fault's sign. */
export const QUIET_FLEET = LOOK_ALIKES.map((name) => `fleet.look_alikes.${name}=null`);
