import type { Stop } from "../../tasks/task.js";

/** Turns and dollars, counted against a cap. */
export class Spending {
  private steps = 0;
  private usd = 0;

  constructor(private readonly whose: "task" | "fleet") {}

  addTurn(usd: number): void {
    this.steps++;
    this.usd += usd;
  }

  /** Why to stop, if either cap has been reached. */
  over(steps: number, usd: number): Stop | undefined {
    const { whose } = this;
    const stop = (kind: "steps" | "cost", cap: string): Stop => ({
      reason: `budget:${whose}_${kind}`,
      sentence: `The ${whose} has reached its cap of ${cap}.`,
    });
    if (this.steps >= steps) return stop("steps", `${steps} steps`);
    return this.usd >= usd ? stop("cost", `$${usd}`) : undefined;
  }
}
