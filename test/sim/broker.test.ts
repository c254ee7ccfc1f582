import { expect, it, vi } from "vitest";
import { AGENT, embeddedRig, heartbeat } from "../support/broker-rig.js";

/** How many objects can be reached from `root`, but for those that only a closure holds. */
function reachable(root: object) {
  const seen = new Set<unknown>([root]);
  for (const value of seen) {
    const parts = value instanceof Map || value instanceof Set ? value.values() : Object.values(value as object);
    for (const part of parts) if (typeof part === "object" && part !== null) seen.add(part);
  }
  return seen.size;
}

it("hands telemetry on at once, uncopied", () => {
  const { bus } = embeddedRig();
  const [event, listener] = [heartbeat(0), vi.fn()];
  bus.onTelemetry(listener);
  bus.sendTelemetry(event);
  expect(listener.mock.calls[0]![0]).toBe(event);
});

it("makes no timer for a renewal", async () => {
  const rig = embeddedRig();
  const { receipt } = await rig.take();
  const at = vi.spyOn(rig.scheduler, "at");
  for (let second = 0; second < 20; second++) {
    await rig.pass(1);
    rig.inboxes.renew(receipt);
  }
  expect(at).not.toHaveBeenCalled();
});

it("keeps no more timers after ten thousand tasks than after ten, even under a long ack wait", async () => {
  const rig = embeddedRig({ ack_wait_s: 30 * 86_400 });
  const work = async (tasks: number) => {
    for (let task = 0; task < tasks; task++) {
      rig.inboxes.ack((await rig.take()).receipt);
      rig.inboxes.pull(AGENT, () => undefined)();
      await rig.pass(60);
    }
    return reachable(rig.scheduler);
  };
  expect(await work(10)).toBe(await work(10_000));
});
