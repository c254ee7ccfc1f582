import type { Delay } from "../tools/call.js";

export interface RequestFailure {
  error: string;
  /** The client backs off and tries again by itself. Otherwise it gives up, until the agent is next woken. */
  retried: boolean;
}

export type RequestFailureRule = () => RequestFailure | Delay | undefined;

/** The model's API, as one agent sees it. */
export class Provider {
  /** Rules that make requests fail. Faults add them. */
  readonly failureRules = new Set<RequestFailureRule>();
  onFallback = false;
  /** Set while a request hangs. */
  onHangEnd: ((value: unknown) => void) | undefined;

  /** What goes wrong with a request that is sent now, if anything. */
  failure(): ReturnType<RequestFailureRule> {
    for (const rule of this.failureRules) {
      const failure = rule();
      if (failure !== undefined) return failure;
    }
    return undefined;
  }

  endHang(): void {
    const { onHangEnd } = this;
    this.onHangEnd = undefined;
    onHangEnd?.(undefined);
  }
}
