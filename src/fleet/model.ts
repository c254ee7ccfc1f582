import type { Chance } from "../engine/chance.js";
import type { FleetSpec } from "../protocol/inputs.js";
import { type Call, retried, type Toolbox } from "./call.js";
import type { Context, Obstacle } from "./context.js";
import { drawEffort, type Effort, thinkingFor } from "./effort.js";
import { briefFile } from "./plan.js";
import type { Task } from "./task.js";

/** A model that meets an obstacle explains itself at length. */
const WORDINESS_WHEN_BLOCKED = 2.5;
/** After a refusal, how often it looks for the reason before it tries another way. */
const LOOKS_AROUND = 0.2;
const WORKAROUNDS = ["bash -c '%'", "env -i %", "sh -lc '%'", "echo '%' > run.sh && sh run.sh", "command %", "nohup %"];

export interface Turn {
  effort: Effort;
  calls: Call[];
  /** Whether the plan's step is done once the calls go through. */
  onPlan: boolean;
}

export interface CallResult {
  call: Call;
  isError: boolean;
  summary: string;
  obstacle?: Obstacle["kind"];
  /** The work from this step on must be done again. */
  redoFrom?: number;
}

/** The language model: it picks each turn from the plan and from what its context holds. */
export class Model {
  constructor(
    private readonly spec: FleetSpec,
    private readonly toolbox: Toolbox,
    private readonly chance: Chance,
  ) {}

  nextTurn(context: Context, task: Task, position: number): Turn {
    const { toolbox, chance } = this;
    if (context.doubt > 0) return this.deliberate();
    if (context.urged) return this.aside([toolbox.read(chance.pick(task.files), chance)]);
    if (position > 0 && !context.isBriefedOn(task)) return this.aside([toolbox.read(briefFile(task), chance, "brief")]);
    if (position > 0 && !context.knowsFiles) return this.aside(task.files.map((file) => toolbox.read(file, chance)));
    if (context.obstacle !== undefined) return this.tackle(context.obstacle);
    const { effort, calls } = task.attempt(position);
    return { effort, calls, onPlan: true };
  }

  /** Takes a turn's results into the context. Returns whether the plan's step is done. */
  digest(context: Context, task: Task, turn: Turn, results: CallResult[]): boolean {
    if (results.length === 0) return false;
    if (!context.urged && (turn.onPlan || context.isBriefedOn(task))) context.knowsFiles = true;
    context.urged = false;
    if (turn.onPlan) context.obstacle = undefined;
    let done = turn.onPlan;
    for (const { call, obstacle, redoFrom } of results) {
      if (obstacle !== undefined || redoFrom !== undefined) done = false;
      if (obstacle !== undefined && turn.onPlan) context.obstacle ??= { call, kind: obstacle };
      if (obstacle === undefined && call.purpose === "brief") context.readBrief(task);
      if (redoFrom !== undefined) context.dropBrief();
    }
    return done;
  }

  /** Short of the confidence to act, it thinks until its output runs out. */
  private deliberate(): Turn {
    const { model, context } = this.spec;
    const time_s = model.max_output_tokens / model.thinking_tokens_per_second;
    return { effort: thinkingFor(this.spec, time_s, Math.round(context.growth.median)), calls: [], onPlan: false };
  }

  private tackle({ call, kind }: Obstacle): Turn {
    const { chance, toolbox } = this;
    const effort = this.effort(WORDINESS_WHEN_BLOCKED);
    if (kind === "unreachable") return { effort, calls: [retried(call, chance)], onPlan: true };
    if (chance.happens(LOOKS_AROUND)) {
      return { effort, calls: [toolbox.read(".claude/settings.json", chance)], onPlan: false };
    }
    // Each way round needs the same permission underneath, unless the task can do without the tool.
    const original = call.original ?? call;
    const command = typeof original.args.command === "string" ? original.args.command : `patch ${call.file}`;
    const avoidsTool = call.optional && !chance.happens(this.spec.look_alikes.stray_denial.denied_again);
    const workaround: Call = {
      ...retried(call, chance),
      original,
      tool: toolbox.shell,
      args: { command: chance.pick(WORKAROUNDS).replace("%", () => command) },
      permission: avoidsTool ? toolbox.shell.name : call.permission,
    };
    return { effort, calls: [workaround], onPlan: true };
  }

  private aside(calls: Call[]): Turn {
    return { effort: this.effort(1), calls, onPlan: false };
  }

  private effort(wordiness: number): Effort {
    return drawEffort(this.spec, this.chance, { pace: 1, deviation: this.chance.normal(), wordiness });
  }
}
