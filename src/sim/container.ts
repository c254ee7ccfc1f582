// How the kubelet restarts a container that has exited. The model and the real clusters share this, so that the
// back-off runs in simulated time on all of them.
import type { ContainerExit, PodState } from "./broker-and-cluster-interfaces.js";
import type { Scheduler, Timer } from "./scheduler.js";

export const CRASH_LOOP = "CrashLoopBackOff";
const FIRST_BACK_OFF_S = 10;
const MAX_BACK_OFF_S = 300;
/** A container that has run for this long is restarted at once again. */
const BACK_OFF_RESET_S = 600;
/** How long the kubelet takes to act on an exit. */
const SYNC_S = 1;

/** What a container that has exited at least once adds to its pod's state. */
export type ContainerStatus = Required<Pick<PodState, "ready" | "reason" | "message" | "restarts" | "lastExit">>;

export class Container {
  /** Undefined until its first exit. */
  status: ContainerStatus | undefined;
  private nextBackOff_s = 0;
  private startedAt = -Infinity;
  private timer: Timer | undefined;

  constructor(
    private readonly scheduler: Scheduler,
    readonly pod: string,
    private readonly onChange: (status: ContainerStatus) => void,
  ) {}

  /** The first restart comes at once. Later ones wait 10 s, and then twice as long each time, up to 5 minutes. */
  exit(lastExit: ContainerExit): void {
    if (this.status?.ready === false) return;
    const { scheduler } = this;
    const backOff_s = scheduler.now - this.startedAt >= BACK_OFF_RESET_S ? 0 : this.nextBackOff_s;
    this.nextBackOff_s = Math.min(MAX_BACK_OFF_S, Math.max(FIRST_BACK_OFF_S, 2 * backOff_s));
    const exited = {
      ready: false,
      reason: lastExit.reason,
      message: null,
      restarts: this.status?.restarts ?? 0,
      lastExit,
    };
    const start = (): void => {
      this.startedAt = scheduler.now;
      this.change({ ...exited, ready: true, reason: null, restarts: exited.restarts + 1 });
    };
    const wait = (): void => {
      this.timer = scheduler.after(backOff_s - SYNC_S, start);
      const message = `back-off ${goDuration(backOff_s)} restarting failed container=agent pod=${this.pod}`;
      this.change({ ...exited, reason: CRASH_LOOP, message });
    };
    this.timer = scheduler.after(SYNC_S, backOff_s === 0 ? start : wait);
    this.change(exited);
  }

  /** Its pod is being deleted, so it is not started again. */
  remove(): void {
    this.timer?.cancel();
  }

  private change(status: ContainerStatus): void {
    this.status = status;
    this.onChange(status);
  }
}

export function withContainerStatus(pod: PodState, status: ContainerStatus | undefined): PodState {
  if (status === undefined) return pod;
  const { restarts, lastExit } = status;
  return pod.reason === "Terminating" ? { ...pod, restarts, lastExit } : { ...pod, ...status };
}

function goDuration(seconds: number): string {
  return seconds < 60 ? `${seconds}s` : `${Math.floor(seconds / 60)}m${seconds % 60}s`;
}
