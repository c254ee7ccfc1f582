import type { TaskStop } from "../../tasks/task.js";

/** Turns and dollars, counted against a cap. */
export class Spending {
  private steps = 0;
  private usd = 0;

  constructor(private readonly scope: "task" | "fleet") {}

  addTurn(usd: number): void {
    this.steps++;
    this.usd += usd;
  }

  /** Why to stop, if either cap has been reached. */
  checkCaps(steps: number, usd: number): TaskStop | undefined {
    const { scope } = this;
    const stop = (kind: "steps" | "cost", cap: string): TaskStop => ({
      reason: `budget:${scope}_${kind}`,
      message: `The ${scope} has reached its cap of ${cap}.`,
    });
    if (this.steps >= steps) return stop("steps", `${steps} steps`);
    return this.usd >= usd ? stop("cost", `$${usd}`) : undefined;
  }
}
