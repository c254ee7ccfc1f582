import { age, timer, number, type Signal, secondsSince, windowCount, text } from "./signal.js";
import { Dependency } from "../../telemetry/views/change-flags.js";

const { catchAll, anyEvent, inbox, inboxCounts } = Dependency;

/** What lies outside an agent: its inbox, its pods, remedies, and the rest of the fleet. */
export const infrastructureSignals: Record<string, Signal> = {
  "inbox.num_pending": number(inboxCounts, (view) => view.inbox.latest?.num_pending),
  "inbox.num_ack_pending": number(inboxCounts, (view) => view.inbox.latest?.num_ack_pending),
  "inbox.num_redelivered": number(inboxCounts, (view) => view.inbox.latest?.num_redelivered),
  "inbox.num_exhausted": number(inboxCounts, (view) => view.inbox.latest?.num_exhausted),
  "inbox.ack_wait_s": number(inboxCounts, (view) => view.inbox.latest?.ack_wait_s),
  "inbox.max_deliver": number(inboxCounts, (view) => view.inbox.latest?.max_deliver, "", { range: { min: -1 } }),
  "inbox.age_s": age(inbox, (view, t) => secondsSince(view.inbox.latest?.t, t), "Since the last `inbox`"),

  "rollout.strategy": text(catchAll, (view) => view.rollout.latest?.strategy, "", {
    values: ["RollingUpdate", "Recreate"],
  }),
  "rollout.replicas": number(catchAll, (view) => view.rollout.latest?.replicas),
  "rollout.updated": number(catchAll, (view) => view.rollout.latest?.updated),
  "rollout.ready": number(catchAll, (view) => view.rollout.latest?.ready),
  "rollout.unschedulable_s": age(
    catchAll,
    (view, t) => view.rollout.latest && (secondsSince(view.rollout.unschedulableSince, t) ?? 0),
    "How long some pod has been unschedulable, or 0",
  ),
  "rollout.pod_lost_s": age(
    catchAll,
    (view, t) => secondsSince(view.rollout.podLostAt, t),
    "Since a ready pod was replaced by one of the same version, with no `restart` to explain it",
  ),
  "rollout.restarts": number(
    catchAll,
    (view) => view.rollout.latest?.pods.reduce((sum, { restarts }) => sum + restarts, 0),
    "How often the containers of its present pods have been restarted",
  ),
  "rollout.backing_off": number(
    catchAll,
    (view) => view.rollout.latest?.pods.filter(({ reason }) => reason === "CrashLoopBackOff").length,
    "Its pods that are in `CrashLoopBackOff`",
  ),
  "rollout.exits_15m": windowCount(
    catchAll,
    (view, t) => view.rollout.exits.countAt(t),
    "How often its container has exited in the last 15 minutes, in whichever pod",
  ),
  "rollout.exit_age_s": age(
    catchAll,
    (view, t) => secondsSince(view.rollout.exits.lastAt, t),
    "Since its container last exited",
  ),
  "rollout.exit_reason": text(
    catchAll,
    (view) => view.rollout.lastExited?.last_exit_reason,
    "That exit's reason: `OOMKilled`, or `Error` for any other",
  ),
  "rollout.exit_code": number(catchAll, (view) => view.rollout.lastExited?.last_exit_code, "That exit's code"),

  "remedy.age_s": age(catchAll, (view, t) => secondsSince(view.remedyAt, t), "Since a remedy was last applied"),

  "fleet.silent_s": timer(
    anyEvent,
    (view, t) => secondsSince(view.crossAgent.lastArrivalAt, t),
    "Since any event about any agent arrived",
  ),
  "fleet.agents_retrying": number(
    catchAll,
    (view) => view.crossAgent.retryingAgents,
    "Agents whose `log.provider_errors` is 3 or more",
  ),
  "fleet.store_errors_5m": windowCount(
    catchAll,
    (view, t) => view.crossAgent.storeErrors.countAt(t),
    "`log.store_errors_5m` of all agents together",
  ),
};
