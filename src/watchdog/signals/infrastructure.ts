import { age, clock, number, type Signal, since, tally, text } from "./signal.js";
import { Topic } from "../../telemetry/views/topics.js";

const { rare, arrival, inbox, queue } = Topic;

/** What lies outside an agent: its inbox, its pods, remedies, and the rest of the fleet. */
export const surroundingSignals: Record<string, Signal> = {
  "inbox.num_pending": number(queue, (view) => view.inbox.latest?.num_pending),
  "inbox.num_ack_pending": number(queue, (view) => view.inbox.latest?.num_ack_pending),
  "inbox.num_redelivered": number(queue, (view) => view.inbox.latest?.num_redelivered),
  "inbox.num_exhausted": number(queue, (view) => view.inbox.latest?.num_exhausted),
  "inbox.ack_wait_s": number(queue, (view) => view.inbox.latest?.ack_wait_s),
  "inbox.max_deliver": number(queue, (view) => view.inbox.latest?.max_deliver),
  "inbox.age_s": age(inbox, (view, t) => since(view.inbox.latest?.t, t), "Since the last `inbox`"),

  "rollout.strategy": text(rare, (view) => view.rollout.latest?.strategy),
  "rollout.replicas": number(rare, (view) => view.rollout.latest?.replicas),
  "rollout.updated": number(rare, (view) => view.rollout.latest?.updated),
  "rollout.ready": number(rare, (view) => view.rollout.latest?.ready),
  "rollout.unschedulable_s": age(
    rare,
    (view, t) => view.rollout.latest && (since(view.rollout.unschedulableSince, t) ?? 0),
    "How long some pod has been unschedulable, or 0",
  ),
  "rollout.pod_lost_s": age(
    rare,
    (view, t) => since(view.rollout.podLostAt, t),
    "Since a ready pod was replaced by one of the same version, with no `restart` to explain it",
  ),

  "remedy.age_s": age(rare, (view, t) => since(view.remedyAt, t), "Since a remedy was last applied"),

  "fleet.silent_s": clock(
    arrival,
    (view, t) => since(view.fleet.heardAt, t),
    "Since any event about any agent arrived",
  ),
  "fleet.agents_retrying": number(
    rare,
    (view) => view.fleet.retrying,
    "Agents whose `log.provider_errors` is 3 or more",
  ),
  "fleet.store_errors_5m": tally(
    rare,
    (view, t) => view.fleet.storeErrors.at(t),
    "`log.store_errors_5m` of all agents together",
  ),
};
