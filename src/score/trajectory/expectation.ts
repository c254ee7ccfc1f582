import type { TrajectoryResult } from "../../protocol/result.js";
import type { StepEvent } from "../../protocol/telemetry.js";
import type { TrajectoryExpectation } from "../../protocol/trajectory.js";
import { hideCredentials, withoutCredentials } from "../../telemetry/tool-calls/credentials.js";
import { formatDuration } from "../../text/format.js";
import { type Check, compileDemand, type Demand, type Happening } from "./checks.js";

/** The step that broke it, and those of its agent just before. */
const STEPS_SHOWN = 6;
/** A task that is lost, or run again, never ends. Past this many the oldest is forgotten. */
export const MOST_TASKS = 10_000;

/** The run, or one task. */
interface Stretch {
  check: Check;
  /** Some of its steps did not count, so nothing can be said to be missing from it. */
  partial: boolean;
  last?: Happening;
}

/** One expectation over a run, up to the first time that it is broken. */
export class Watch {
  private readonly demand: Demand;
  private readonly words: string;
  private readonly stretches = new Map<string, Stretch>();
  private readonly recent = new Map<string, StepEvent[]>();
  private readonly struckAt = new Map<string, number>();
  private tasksJudged = 0;
  private breach: Pick<TrajectoryResult, "sentence" | "steps"> | undefined;

  constructor(private readonly spec: TrajectoryExpectation) {
    this.demand = compileDemand(spec);
    const whose = [spec.agents?.join(" or "), spec.struck_by && `struck by ${spec.struck_by.name}`];
    const scope = [...whose, spec.per === "task" && "each task"].filter(Boolean).join(", ");
    this.words = hideCredentials(scope ? `${this.demand.words} (${scope})` : this.demand.words);
  }

  injected(entry: number, agent: string, t: number): void {
    if (this.spec.struck_by?.entries.includes(entry) && !this.struckAt.has(agent)) this.struckAt.set(agent, t);
  }

  add(happening: Happening): void {
    if (this.breach) return;
    const { agent, t, task, step } = happening;
    const { agents, struck_by, per } = this.spec;
    const stretch = this.stretch(per === "task" ? task : "");
    if (agents?.includes(agent) === false || (struck_by && t < (this.struckAt.get(agent) ?? Infinity))) {
      stretch.partial = true;
      return;
    }
    const recent = this.recent.get(agent) ?? [];
    this.recent.set(agent, recent);
    if (step && recent.push(step) > STEPS_SHOWN) recent.shift();
    stretch.last = happening;
    const wrong = stretch.check.add(happening);
    if (wrong !== undefined) this.break(`${placeOf(happening)}: ${wrong}`, recent);
  }

  /** `fromItsStart` is false for a task that was under way when the run began. */
  taskEnded(task: string, fromItsStart: boolean): void {
    const stretch = this.spec.per === "task" ? this.stretches.get(task) : undefined;
    if (stretch === undefined) return;
    this.stretches.delete(task);
    if (!fromItsStart || stretch.partial || !stretch.last) return;
    this.tasksJudged++;
    this.settle(stretch, `${placeOf(stretch.last)}: the task ended, and`);
  }

  /** `doubt` says why it could not be judged. */
  finish(): { result: TrajectoryResult; doubt?: string } {
    const { spec, words: expectation } = this;
    const unjudged = (cause: string): ReturnType<Watch["finish"]> => {
      return { result: { expectation, broken: false }, doubt: `"${expectation}" cannot be judged: ${cause}.` };
    };
    const struck = [...this.struckAt.keys()].some((agent) => spec.agents?.includes(agent) !== false);
    if (spec.struck_by && !struck) return unjudged("the fault struck no such agent");
    if (spec.per === "run") this.settle(this.stretch(""), "over the whole run:");
    else if (this.tasksJudged === 0 && this.demand.start().missing)
      return unjudged("no task was seen from start to end");
    return { result: { expectation, broken: this.breach !== undefined, ...this.breach } };
  }

  private stretch(key: string): Stretch {
    let stretch = this.stretches.get(key);
    if (stretch !== undefined) return stretch;
    if (this.stretches.size >= MOST_TASKS) this.stretches.delete(this.stretches.keys().next().value as string);
    this.stretches.set(key, (stretch = { check: this.demand.start(), partial: false }));
    return stretch;
  }

  private settle({ check, last }: Stretch, opening: string): void {
    const wrong = check.missing?.();
    if (wrong === undefined) return;
    // What came closest, and then how it ended instead. The last steps of a whole fleet would say nothing.
    const { per, agents, struck_by } = this.spec;
    const closest = [...new Set(check.closest?.())].slice(-STEPS_SHOWN / 2);
    const agent = per === "task" ? last?.agent : (closest[0]?.agent ?? ((agents ?? struck_by) && last?.agent));
    const ending = this.recent.get(agent ?? "")?.slice(closest.length - STEPS_SHOWN) ?? [];
    this.break(`${opening} ${wrong}`, [...closest.filter((step) => !ending.includes(step)), ...ending]);
  }

  private break(how: string, steps: StepEvent[]): void {
    const sentence = hideCredentials(`"${this.words}" was broken ${how}.`);
    this.breach ??= { sentence, steps: steps.map(withoutCredentials) };
  }
}

function placeOf({ agent, t, task }: Happening): string {
  return `by ${agent} at ${formatDuration(Math.floor(t))}, in task ${task}`;
}
