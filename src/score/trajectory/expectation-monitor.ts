import type { TrajectoryResult } from "../../protocol/result.js";
import type { StepEvent } from "../../protocol/telemetry.js";
import type { TrajectoryExpectation } from "../../protocol/trajectory.js";
import { redactCredentials, redactStep } from "../../telemetry/tool-calls/credentials.js";
import { formatDuration } from "../../text/format.js";
import { type TrajectoryChecker, compileCheck, type CompiledCheck, type TrajectoryEvent } from "./checks.js";

/** A violation shows the step that caused it and the same agent's steps just before. */
const MAX_STEPS_SHOWN = 6;
/** A task that is lost, or run again, never ends. Beyond this many tasks, the oldest is dropped. */
export const MAX_TRACKED_TASKS = 10_000;

/** What an expectation is checked over: the whole run, or one task. */
interface CheckScope {
  checker: TrajectoryChecker;
  /** Some steps were filtered out, so a required call cannot be reported as missing. */
  partial: boolean;
  last?: TrajectoryEvent;
}

/** Checks one expectation during a run, and keeps its first violation. */
export class ExpectationMonitor {
  private readonly compiled: CompiledCheck;
  private readonly description: string;
  private readonly scopes = new Map<string, CheckScope>();
  private readonly recentSteps = new Map<string, StepEvent[]>();
  private readonly injectedAt = new Map<string, number>();
  private tasksChecked = 0;
  private violation: Pick<TrajectoryResult, "sentence" | "steps"> | undefined;

  constructor(private readonly spec: TrajectoryExpectation) {
    this.compiled = compileCheck(spec);
    const agentFilters = [spec.agents?.join(" or "), spec.struck_by && `struck by ${spec.struck_by.name}`];
    const qualifiers = [...agentFilters, spec.per === "task" && "each task"].filter(Boolean).join(", ");
    this.description = redactCredentials(
      qualifiers ? `${this.compiled.description} (${qualifiers})` : this.compiled.description,
    );
  }

  noteInjection(entry: number, agent: string, t: number): void {
    if (this.spec.struck_by?.entries.includes(entry) && !this.injectedAt.has(agent)) this.injectedAt.set(agent, t);
  }

  add(event: TrajectoryEvent): void {
    if (this.violation) return;
    const { agent, t, task, step } = event;
    const { agents, struck_by, per } = this.spec;
    const scope = this.scopeFor(per === "task" ? task : "");
    if (agents?.includes(agent) === false || (struck_by && t < (this.injectedAt.get(agent) ?? Infinity))) {
      scope.partial = true;
      return;
    }
    const recent = this.recentSteps.get(agent) ?? [];
    this.recentSteps.set(agent, recent);
    if (step && recent.push(step) > MAX_STEPS_SHOWN) recent.shift();
    scope.last = event;
    const problem = scope.checker.add(event);
    if (problem !== undefined) this.recordViolation(`${describeLocation(event)}: ${problem}`, recent);
  }

  /** `sawStart` is false for a task that was under way when the run began. */
  endTask(task: string, sawStart: boolean): void {
    const scope = this.spec.per === "task" ? this.scopes.get(task) : undefined;
    if (scope === undefined) return;
    this.scopes.delete(task);
    if (!sawStart || scope.partial || !scope.last) return;
    this.tasksChecked++;
    this.checkMissing(scope, `${describeLocation(scope.last)}: the task ended, and`);
  }

  /** `inconclusiveReason` says why the expectation could not be judged. */
  finish(): { result: TrajectoryResult; inconclusiveReason?: string } {
    const { spec, description: expectation } = this;
    const inconclusive = (cause: string): ReturnType<ExpectationMonitor["finish"]> => {
      return {
        result: { expectation, broken: false },
        inconclusiveReason: `"${expectation}" cannot be judged: ${cause}.`,
      };
    };
    const wasInjected = [...this.injectedAt.keys()].some((agent) => spec.agents?.includes(agent) !== false);
    if (spec.struck_by && !wasInjected) return inconclusive("the fault struck no such agent");
    if (spec.per === "run") this.checkMissing(this.scopeFor(""), "over the whole run:");
    else if (this.tasksChecked === 0 && this.compiled.start().describeMissing)
      return inconclusive("no task was seen from start to end");
    return { result: { expectation, broken: this.violation !== undefined, ...this.violation } };
  }

  private scopeFor(key: string): CheckScope {
    let scope = this.scopes.get(key);
    if (scope !== undefined) return scope;
    if (this.scopes.size >= MAX_TRACKED_TASKS) this.scopes.delete(this.scopes.keys().next().value as string);
    this.scopes.set(key, (scope = { checker: this.compiled.start(), partial: false }));
    return scope;
  }

  private checkMissing({ checker, last }: CheckScope, prefix: string): void {
    const problem = checker.describeMissing?.();
    if (problem === undefined) return;
    // Shows the closest match, then one agent's last steps. The last steps of a whole fleet would not help.
    const { per, agents, struck_by } = this.spec;
    const closest = [...new Set(checker.closestSteps?.())].slice(-MAX_STEPS_SHOWN / 2);
    const agent = per === "task" ? last?.agent : (closest[0]?.agent ?? ((agents ?? struck_by) && last?.agent));
    const lastSteps = this.recentSteps.get(agent ?? "")?.slice(closest.length - MAX_STEPS_SHOWN) ?? [];
    this.recordViolation(`${prefix} ${problem}`, [
      ...closest.filter((step) => !lastSteps.includes(step)),
      ...lastSteps,
    ]);
  }

  private recordViolation(how: string, steps: StepEvent[]): void {
    const sentence = redactCredentials(`"${this.description}" was broken ${how}.`);
    this.violation ??= { sentence, steps: steps.map(redactStep) };
  }
}

function describeLocation({ agent, t, task }: TrajectoryEvent): string {
  return `by ${agent} at ${formatDuration(Math.floor(t))}, in task ${task}`;
}
