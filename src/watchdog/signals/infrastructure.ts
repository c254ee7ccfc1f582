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
  "inbox.max_deliver": number(inboxCounts, (view) => view.inbox.latest?.max_deliver),
  "inbox.age_s": age(inbox, (view, t) => secondsSince(view.inbox.latest?.t, t), "Since the last `inbox`"),

  "rollout.strategy": text(catchAll, (view) => view.rollout.latest?.strategy),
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
