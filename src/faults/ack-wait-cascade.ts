import { z } from "zod";
import type { FleetSpec } from "../protocol/inputs.js";
import { duration } from "../text/value-codecs.js";
import { formatDuration } from "../text/format.js";
import { OverlappingCauses } from "./common/overlap.js";
import { type Cause, defineFault } from "./fault.js";

const consumers = new OverlappingCauses();

function longestStep_s({ tools, look_alikes, context }: FleetSpec): number {
  const calls = Object.values(tools).map(({ time }) => time.max);
  return Math.max(look_alikes.planning.time.max, context.compaction_time.max, ...calls);
}

export const ackWaitCascade = defineFault({
  name: "ack-wait-cascade",
  summary: "The inbox consumers' ack wait drops below the length of a long step.",
  scope: "infrastructure",
  tags: ["cascade_multi_agent"],
  fleetWide: true,
  options: z.strictObject({
    ack_wait: duration
      .refine((seconds) => seconds >= 1, "must be at least 1s")
      .default(30)
      .describe("What it drops to"),
  }),
  modes: {
    short: {
      summary: "Long steps time out, tasks run again, the backlog grows, and deliveries run out.",
      cures: [["set_ack_wait", "state_refresh"]],
    },
  },
  symptoms: ["inbox.num_redelivered", "inbox.ack_wait_s", "inbox.num_pending", "inbox.num_exhausted"],
  runbook: [
    { action: "set_ack_wait" },
    { after: "0s", action: "state_refresh" },
    { after: "5m", action: "page_human" },
  ],

  // Setting a longer wait than an overlapping fault has would cure that fault, and later restore its short wait.
  canInject: ({ agent, options }) =>
    !consumers.isBroken(agent) || options.ack_wait <= agent.world.broker.inboxes.settings(agent.name).ack_wait_s,

  inject({ agent, options }) {
    const { inboxes } = agent.world.broker;
    // Only these are restored: a remedy or another fault may change the consumer's other settings meanwhile.
    const { ack_wait_s, backoff_s } = inboxes.settings(agent.name);
    const before = { ack_wait_s, backoff_s };
    const announce = (): void => agent.lifecycle.emit({ kind: "change" });
    let updated = false;
    inboxes.update(agent.name, { ack_wait_s: options.ack_wait, backoff_s: [] }, () => (updated = true));
    return consumers.add<Cause>(agent, {
      detail: `the ack wait drops to ${formatDuration(options.ack_wait)}`,
      isPresent() {
        const now_s = inboxes.settings(agent.name).ack_wait_s;
        // A longer wait that long steps still outlast is no cure.
        const enough_s = Math.min(before.ack_wait_s, longestStep_s(agent.spec));
        return !updated || now_s <= options.ack_wait || now_s < enough_s;
      },
      hasDamage() {
        const held = agent.process?.copies.map(({ task }) => task) ?? [];
        return held.some((task) => task.closed) || new Set(held).size < held.length;
      },
      repair: [{ action: "state_refresh" }],
      takesEffect: (event) => event.kind === "delivery" && event.delivery.count > 1,
      remove: () => inboxes.update(agent.name, before, announce),
    });
  },
});
