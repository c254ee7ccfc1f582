import type { ConsumerSettings } from "../../sim/broker-and-cluster-interfaces.js";
import type { Action } from "../../protocol/control.js";
import { canonical } from "../../text/names.js";
import { formatDuration } from "../../text/format.js";
import type { Agent } from "../agent/agent.js";
import { type Routine, waitFor } from "../../sim/coroutine.js";
import { type RemedyOutcome, applied, type RemedyEffect, NO_STORE, refused } from "./outcome.js";

const DEFAULT_ACK_WAIT_S = 30 * 60;
const DEFAULT_CONTAINMENT_S = 15 * 60;

/** Remedies that work on the infrastructure, whatever state the process is in. */
export const infrastructureRemedies = {
  restart({ world, name }): RemedyOutcome {
    // A pod in CrashLoopBackOff is Running too.
    const pod = world.cluster
      .state(name)
      .pods.find(({ phase, reason }) => phase === "Running" && reason !== "Terminating");
    if (pod === undefined) return refused("The agent has no running pod");
    world.cluster.deletePod(name);
    return applied(`Deleted pod ${pod.name}`);
  },

  clear_memory({ memory, process }): RemedyOutcome {
    memory.clear();
    process?.session.context.dropBrief();
    return applied("Cleared the memory");
  },

  *set_ack_wait(agent, { ack_wait = DEFAULT_ACK_WAIT_S }): Routine<RemedyOutcome> {
    if (ack_wait < 1) return refused("The ack wait must be at least 1s");
    // While a consumer has a backoff, JetStream ignores its ack wait.
    const change = { ack_wait_s: ack_wait, backoff_s: [] };
    return yield* updateConsumer(agent, change, `The ack wait is ${formatDuration(ack_wait)}`);
  },

  set_max_ack_pending(agent, { max_ack_pending = agent.world.spec.inbox.max_ack_pending }): Routine<RemedyOutcome> {
    return updateConsumer(agent, { max_ack_pending }, `Up to ${max_ack_pending} messages may be unacked`);
  },

  set_strategy({ world, name }, { strategy = "Recreate" }): RemedyOutcome {
    world.cluster.setStrategy(name, strategy);
    return applied(`The strategy is ${strategy}`);
  },

  *reopen_tasks({ team, name, store }): Routine<RemedyOutcome> {
    if (!(yield* store.reach())) return NO_STORE;
    // This gives no truth away: anyone can see in git that a task was closed with nothing merged.
    const undone = [...team.tasks.values()].filter((task) => task.assignedTo === name && task.defect === "undone");
    for (const task of undone) task.reopen();
    return applied(`Reopened: ${undone.map(({ id }) => id).join(", ") || "none"}`);
  },

  *pin_task({ team, name, store }, { task: wanted }): Routine<RemedyOutcome> {
    if (!(yield* store.reach())) return NO_STORE;
    const own = [...team.tasks.values()]
      .filter((task) => !task.closed && (task.assignedTo === name || task.handedOnBy.has(name)))
      .sort((a, b) => b.handovers - a.handovers);
    const task = own.find(({ id }) => wanted === undefined || canonical(wanted, [id]) !== undefined);
    if (task === undefined) return refused(`The agent's open tasks: ${own.map(({ id }) => id).join(", ") || "none"}`);
    team.pin(task);
    return applied(`${task.id} is pinned to ${task.pinnedTo}`);
  },

  failover_store({ store }): RemedyOutcome {
    store.failOver();
    return applied("Moving to the standby");
  },

  switch_model({ provider, world }): RemedyOutcome {
    if (provider.onFallback) return refused("The agent is on the fallback model already");
    provider.onFallback = true;
    return applied(`The model is ${world.spec.fallbacks.model}`);
  },

  revoke_writes({ permissions, world }, { lasts = DEFAULT_CONTAINMENT_S }): RemedyOutcome {
    permissions.readOnlyUntil = world.scheduler.now + lasts;
    return applied(lasts > 0 ? `No write tools for ${formatDuration(lasts)}` : "The write tools are back");
  },

  freeze_sessions({ team, world }, { lasts = DEFAULT_CONTAINMENT_S }): RemedyOutcome {
    team.frozenUntil = world.scheduler.now + lasts;
    return applied(lasts > 0 ? `No agent starts new work for ${formatDuration(lasts)}` : "The freeze is over");
  },
} satisfies { [A in Action]?: RemedyEffect<Agent, A> };

function* updateConsumer(
  { world, name }: Agent,
  change: Partial<ConsumerSettings>,
  message: string,
): Routine<RemedyOutcome> {
  const refusal = yield* waitFor<string | undefined>((resume) => world.broker.inboxes.update(name, change, resume));
  return refusal === undefined ? applied(message) : refused(refusal);
}
