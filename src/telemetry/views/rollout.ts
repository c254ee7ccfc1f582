import type { RolloutEvent } from "../../protocol/telemetry.js";

/** A pod that is replaced this soon after a `restart` is assumed to have been replaced by that remedy. */
const MAX_RESTART_DELAY_S = 30;

/** What the cluster says of one agent's pods. */
export class RolloutView {
  latest: RolloutEvent | undefined;
  unschedulableSince: number | undefined;
  /** When a ready pod was last replaced, with no new version and no `restart` to explain it. */
  podLostAt: number | undefined;
  restartAt = -Infinity;
  private readyPod: string | undefined;

  observe(rollout: RolloutEvent): void {
    const { pods, t } = rollout;
    this.latest = rollout;
    const unschedulable = pods.some(({ reason }) => reason === "Unschedulable");
    this.unschedulableSince = unschedulable ? (this.unschedulableSince ?? t) : undefined;
    if (this.readyPod !== undefined && isReplacedBySameVersion(this.readyPod, pods)) {
      if (t - this.restartAt >= MAX_RESTART_DELAY_S) this.podLostAt = t;
      this.readyPod = undefined;
    }
    if (rollout.ready > 0) this.readyPod = pods.find((pod) => pod.phase === "Running" && pod.reason === null)?.name;
  }
}

/** Whether the pod is gone or terminating, and another of the same version is there. */
function isReplacedBySameVersion(pod: string, pods: RolloutEvent["pods"]): boolean {
  const staying = pods.filter(({ reason }) => reason !== "Terminating").map(({ name }) => name);
  return !staying.includes(pod) && staying.some((name) => templateOf(name) === templateOf(pod));
}

/** A pod's name ends in its template's hash and a suffix of its own. */
function templateOf(pod: string): string {
  return pod.slice(0, pod.lastIndexOf("-"));
}
