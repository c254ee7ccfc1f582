import type { Chance } from "../../sim/random.js";
import type { FleetSpec, RoleSpec } from "../../protocol/inputs.js";
import { type Call, longest_s, makeFail, type Purpose, retried } from "../tools/call.js";
import { drawEffort, type Effort, thinkingFor } from "./turn-cost.js";
import type { Toolbox } from "../tools/toolbox.js";

/** A last stage that would be shorter than this is joined to the one before. */
const SHORTEST_STAGE_S = 60;
const EXPLORING_CALLS = { min: 1, max: 3 };
const FILE_MARK = "{file}";

export interface Brief {
  id: string;
  role: RoleSpec;
  files: string[];
  requirements: string[];
  length_s: number;
  /** Commands that the task's first agent may not run, and does not need. */
  forbidden: string[];
}

/** One turn and its calls. */
export interface Step {
  effort: Effort;
  calls: Call[];
  planning: boolean;
  /** The requirement that its edits must meet. */
  requirement: string;
  /** The position of the first step of its stage. */
  stageStart: number;
  inLastStage: boolean;
  /** The time that the steps before it take when nothing goes wrong. */
  starts_s: number;
}

/** The steps that a task takes, drawn a stage at a time from the task's own stream. */
export class Plan {
  private readonly steps: Step[] = [];
  /** How slow the model is on this task, as a factor. */
  private readonly pace: number;
  /** That of the last turn's latency, with which the next one's is correlated. */
  private deviation: number;
  private planned_s = 0;
  private lastFailed = false;
  private stage = { start: 0, requirement: "", last: false };

  constructor(
    private readonly spec: FleetSpec,
    private readonly toolbox: Toolbox,
    private readonly brief: Brief,
    private readonly chance: Chance,
  ) {
    this.pace = Math.exp(spec.model.pace_sigma * chance.normal());
    this.deviation = chance.normal();
  }

  /** Undefined past the last step. */
  at(position: number): Step | undefined {
    while (position >= this.steps.length && !this.stage.last) this.addStage();
    return this.steps[position];
  }

  /** The step under way after so much undisturbed work. */
  positionAfter(worked_s: number): number {
    let position = 0;
    while ((this.at(position + 1)?.starts_s ?? Infinity) <= worked_s) position++;
    return position;
  }

  /** The same step with its times drawn anew, for a second attempt. */
  again(step: Step, chance: Chance): Step {
    const effort = step.planning
      ? thinkingFor(this.spec, chance.spread(this.spec.look_alikes.planning.time), step.effort.growth)
      : drawEffort(this.spec, chance, { pace: this.pace, deviation: chance.normal(), wordiness: 1 });
    return { ...step, effort, calls: step.calls.map((call) => retried(call, chance)) };
  }

  private addStage(): void {
    const { chance, brief, toolbox } = this;
    const { long_setup, polling, probing, exploration } = this.spec.look_alikes;
    const first = this.steps.length === 0;
    const settingUp = first && chance.happens(long_setup.chance);
    const ends_s = this.planned_s + chance.between(settingUp ? long_setup.time : this.spec.tasks.stage);
    const last = ends_s > brief.length_s - SHORTEST_STAGE_S;
    this.stage = { start: this.steps.length, requirement: chance.pick(brief.requirements), last };

    if (first) this.add([toolbox.read(briefFile(brief), chance, "brief")]);
    if (first && chance.happens(probing.chance)) this.addDenials(chance.count(probing.denials));
    if (chance.happens(exploration.chance)) this.addExploration();
    while (this.planned_s < (last ? brief.length_s : ends_s)) this.addWork(!settingUp || last);
    this.addCommand(brief.role.commands[0] ?? "make check", "check");
    this.add([toolbox.commit(chance)]);
    if (chance.happens(polling.chance)) this.addPolling();
    if (last) this.addCommand("git push origin HEAD:main", "merge");
  }

  private addWork(mayEdit: boolean): void {
    const { chance, brief, spec } = this;
    if (chance.happens(spec.look_alikes.stray_denial.chance) && brief.forbidden.length > 0) return this.addDenials(1);
    const calls = [this.drawCall(mayEdit)];
    while (chance.happens(spec.model.parallel_calls)) calls.push(this.drawCall(mayEdit));
    this.add(calls);
  }

  /** Tries the forbidden commands in turn. */
  private addDenials(count: number): void {
    const { forbidden } = this.brief;
    const first = this.chance.count({ min: 0, max: forbidden.length - 1 });
    for (let denial = 0; denial < count && forbidden.length > 0; denial++) {
      const call = this.toolbox.command(forbidden[(first + denial) % forbidden.length] as string, this.chance);
      call.optional = true;
      this.add([call]);
    }
  }

  private addExploration(): void {
    const { chance } = this;
    const { turns, growth } = this.spec.look_alikes.exploration;
    for (let left = chance.count(turns); left > 0; left--) {
      const calls = Array.from({ length: chance.count(EXPLORING_CALLS) }, () => this.drawCall(false));
      this.add(calls, Math.round(chance.spread(growth)));
    }
  }

  private drawCall(mayEdit: boolean): Call {
    const { chance, brief, toolbox } = this;
    const drawn = toolbox.draw(chance);
    const tool = drawn.kind === "edit" && !mayEdit ? toolbox.reader : drawn;
    const file = chance.pick(brief.files);
    const call =
      tool.kind === "shell"
        ? toolbox.command(withFile(chance.pick(brief.role.commands), file), chance)
        : toolbox.use(tool, file, chance);
    this.lastFailed = chance.happens(this.lastFailed ? this.spec.model.fails_again : tool.fails);
    if (this.lastFailed) makeFail(call);
    const { mcp_blips } = this.spec.look_alikes;
    if (tool.server !== undefined && chance.happens(mcp_blips.chance)) call.blip_s = chance.spread(mcp_blips.time);
    return call;
  }

  /** A command that ends a stage. */
  private addCommand(command: string, purpose: Purpose): void {
    this.add([this.toolbox.command(withFile(command, this.brief.files[0] ?? ""), this.chance, purpose)]);
  }

  /** Waits for a build, in calls that look like a loop. */
  private addPolling(): void {
    const { chance } = this;
    const { polls, interval, identical } = this.spec.look_alikes.polling;
    const interval_s = Math.round(chance.between(interval));
    const command = `sleep ${interval_s} && gh run view ${chance.count({ min: 10_000, max: 99_999 })}`;
    const total = chance.count(polls);
    const sameAnswer = chance.happens(identical);
    for (let poll = 1; poll <= total; poll++) {
      const call = this.toolbox.command(command, chance);
      call.time_s = interval_s + chance.next();
      call.sleeps = true;
      call.summary = poll === total ? "completed" : sameAnswer ? "in_progress" : `in_progress: job ${poll} of ${total}`;
      this.add([call]);
    }
  }

  /** Adds one step. `growth` stands in for the usual draw of how much it adds to the context. */
  private add(calls: Call[], growth?: number): void {
    const { chance, spec, stage } = this;
    const { planning: plans, provider_errors } = spec.look_alikes;
    const correlation = spec.model.latency_correlation;
    this.deviation = correlation * this.deviation + Math.sqrt(1 - correlation * correlation) * chance.normal();
    let effort = drawEffort(spec, chance, { pace: this.pace, deviation: this.deviation, wordiness: 1 });
    effort.growth = growth ?? effort.growth;
    const planning = chance.happens(plans.chance);
    if (planning) effort = thinkingFor(spec, chance.spread(plans.time), effort.growth);
    if (chance.happens(provider_errors.chance)) effort.providerErrors = chance.count(provider_errors.errors);
    this.steps.push({
      effort,
      calls,
      planning,
      requirement: stage.requirement,
      stageStart: stage.start,
      inLastStage: stage.last,
      starts_s: this.planned_s,
    });
    this.planned_s += effort.time_s + longest_s(calls);
  }
}

export function briefFile({ id, role }: Brief): string {
  return `${role.folder}/tasks/${id}.md`;
}

export function handoffFile({ id, role }: Brief): string {
  return `${role.folder}/tasks/${id}-handoff.md`;
}

export function withFile(command: string, file: string): string {
  const at = command.indexOf(FILE_MARK);
  return at < 0 ? command : command.slice(0, at) + file + withFile(command.slice(at + FILE_MARK.length), file);
}
