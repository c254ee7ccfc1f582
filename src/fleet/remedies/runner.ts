import type { Random } from "../../sim/random.js";
import { type Action, parseArgs, type Remedy } from "../../protocol/control.js";
import type { Sender } from "../../protocol/record.js";
import type { Agent } from "../agent/agent.js";
import { type RemedyOutcome, applied, NOT_RESPONDING, refused } from "./outcome.js";
import { infrastructureRemedies } from "./infrastructure.js";
import { processRemedies } from "./process.js";
import { type Routine, spawn } from "../../sim/coroutine.js";

/** The queued remedies of one action must also differ in their arguments. */
const MAX_QUEUED_PER_ACTION = 4;

interface SentRemedy extends Remedy {
  by: Sender;
}

/** Typed so that a new action does not compile until it has an effect. */
const effects: Record<Exclude<Action, "page_human">, unknown> = { ...processRemedies, ...infrastructureRemedies };

type AnyEffect = (target: unknown, args: unknown) => RemedyOutcome | Routine<RemedyOutcome>;

/** Carries out one agent's control messages, one after another. */
export class RemedyRunner {
  private readonly queue: SentRemedy[] = [];
  private readonly randoms = new Map<Action, Random>();
  private paged = false;

  /** The run supplies `onHumanArrives`, because a person finds the cause and the fleet knows no faults. */
  constructor(
    private readonly agent: Agent,
    private readonly onHumanArrives: () => void,
  ) {}

  submit(remedy: Remedy, by: Sender): void {
    const { action } = remedy;
    if (action === "page_human") return this.report(action, this.page());
    const sameAction = this.queue.filter((queued) => queued.action === action);
    if (
      sameAction.some(({ args }) => JSON.stringify(args) === JSON.stringify(remedy.args)) ||
      sameAction.length >= MAX_QUEUED_PER_ACTION
    ) {
      return this.report(action, refused("Already under way"));
    }
    this.queue.push({ ...remedy, by });
    if (this.queue.length === 1) spawn(this.agent.world.scheduler, this.drainQueue());
  }

  private page(): RemedyOutcome {
    if (this.paged) return refused("A person is already on the way");
    this.paged = true;
    this.agent.world.scheduler.after(this.timeFor("page_human"), () => {
      this.paged = false;
      this.onHumanArrives();
    });
    return applied("Paged the person on call");
  }

  private *drainQueue(): Routine {
    for (let queued = this.queue[0]; queued !== undefined; queued = this.queue[0]) {
      const outcome = yield* this.apply(queued);
      this.queue.shift();
      this.report(queued.action, outcome);
      this.agent.lifecycle.emit({ kind: "change" });
    }
  }

  private *apply({ action, args = {}, by }: SentRemedy): Routine<RemedyOutcome> {
    const { agent } = this;
    const parsed = parseArgs(action, args);
    if (!parsed.success)
      return refused(parsed.error.issues.map((issue) => `${issue.path.join(".")}: ${issue.message}`).join("; "));

    const inProcess = action in processRemedies;
    const effect = effects[action as keyof typeof effects] as AnyEffect;
    const process = inProcess ? agent.process : undefined;
    const unresponsive = (): boolean => inProcess && process?.responsive !== true;
    if (unresponsive()) return NOT_RESPONDING;

    // The memory is on the volume, so clearing it needs no process. One that runs must not write it meanwhile.
    const resume = (action === "clear_memory" ? agent.process : process)?.pause();
    yield this.timeFor(action);
    let outcome = NOT_RESPONDING;
    if (!unresponsive()) {
      agent.lifecycle.emit({ kind: "intervention", by, beginning: true });
      const effectResult = effect(process ?? agent, parsed.data);
      outcome = "result" in effectResult ? effectResult : yield* effectResult;
      agent.lifecycle.emit({ kind: "intervention", by, applied: outcome.result === "applied" ? action : undefined });
    }
    resume?.();
    return outcome;
  }

  private timeFor(action: Action): number {
    const { world, name } = this.agent;
    const random = this.randoms.get(action) ?? world.random(name, action);
    this.randoms.set(action, random);
    return random.logNormal(world.spec.remedies[action]);
  }

  private report(action: Action, { result, message }: RemedyOutcome): void {
    const { world, name } = this.agent;
    world.report({ type: "remedy", agent: name, t: world.t, ts: world.ts, action, result, message });
  }
}
