import type { Chance } from "../../sim/random.js";
import { type Action, parseArgs, type Remedy } from "../../protocol/control.js";
import type { Sender } from "../../protocol/record.js";
import type { Agent } from "../agent/agent.js";
import { type Answer, applied, refused } from "./answer.js";
import { infrastructureRemedies } from "./infrastructure.js";
import { processRemedies } from "./process.js";
import { type Routine, spawn } from "../../sim/routine.js";

/** How many orders for one action may wait, each with other arguments. */
const MOST_ALIKE = 4;
const NOT_RESPONDING = refused("The agent is not responding");

interface SentRemedy extends Remedy {
  by: Sender;
}

/** Typed so that a new action does not compile until it has an effect. */
const effects: Record<Exclude<Action, "page_human">, unknown> = { ...processRemedies, ...infrastructureRemedies };

type AnyEffect = (target: unknown, args: unknown) => Answer | Routine<Answer>;

/** Carries out one agent's control messages, one after another. */
export class Operator {
  private readonly queue: SentRemedy[] = [];
  private readonly chances = new Map<Action, Chance>();
  private paged = false;

  /** `onHumanArrives` is the run's to give: a person finds the cause, and the fleet knows no faults. */
  constructor(
    private readonly agent: Agent,
    private readonly onHumanArrives: () => void,
  ) {}

  order(remedy: Remedy, by: Sender): void {
    const { action } = remedy;
    if (action === "page_human") return this.answer(action, this.page());
    const alike = this.queue.filter((order) => order.action === action);
    if (alike.some(({ args }) => JSON.stringify(args) === JSON.stringify(remedy.args)) || alike.length >= MOST_ALIKE) {
      return this.answer(action, refused("Already under way"));
    }
    this.queue.push({ ...remedy, by });
    if (this.queue.length === 1) spawn(this.agent.world.scheduler, this.workOffQueue());
  }

  private page(): Answer {
    if (this.paged) return refused("A person is already on the way");
    this.paged = true;
    this.agent.world.scheduler.after(this.timeFor("page_human"), () => {
      this.paged = false;
      this.onHumanArrives();
    });
    return applied("Paged the person on call");
  }

  private *workOffQueue(): Routine {
    for (let order = this.queue[0]; order !== undefined; order = this.queue[0]) {
      const answer = yield* this.carryOut(order);
      this.queue.shift();
      this.answer(order.action, answer);
      this.agent.moments.announce({ kind: "change" });
    }
  }

  private *carryOut({ action, args = {}, by }: SentRemedy): Routine<Answer> {
    const { agent } = this;
    const parsed = parseArgs(action, args);
    if (!parsed.success)
      return refused(parsed.error.issues.map((issue) => `${issue.path.join(".")}: ${issue.message}`).join("; "));

    const inProcess = action in processRemedies;
    const effect = effects[action as keyof typeof effects] as AnyEffect;
    const process = inProcess ? agent.process : undefined;
    const unresponsive = (): boolean => inProcess && process?.responsive !== true;
    if (unresponsive()) return NOT_RESPONDING;

    const resume = process?.pause();
    yield this.timeFor(action);
    let answer = NOT_RESPONDING;
    if (!unresponsive()) {
      agent.moments.announce({ kind: "intervention", by, beginning: true });
      const outcome = effect(process ?? agent, parsed.data);
      answer = "result" in outcome ? outcome : yield* outcome;
      agent.moments.announce({ kind: "intervention", by });
    }
    resume?.();
    return answer;
  }

  private timeFor(action: Action): number {
    const { world, name } = this.agent;
    const chance = this.chances.get(action) ?? world.chance(name, action);
    this.chances.set(action, chance);
    return chance.spread(world.spec.remedies[action]);
  }

  private answer(action: Action, { result, message }: Answer): void {
    const { world, name } = this.agent;
    world.report({ type: "remedy", agent: name, t: world.t, ts: world.ts, action, result, message });
  }
}
