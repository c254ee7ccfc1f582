import type { Chance } from "../../sim/random.js";
import type { FleetSpec } from "../../protocol/inputs.js";
import { withoutMcpServer } from "../../telemetry/tool-calls/tool-names.js";
import { type Call, type Failure, longest_s, retried } from "../tools/call.js";
import type { Context, Obstacle } from "./context.js";
import { drawEffort, type Effort } from "./turn-cost.js";
import type { Handoff } from "./facts.js";
import type { Memory } from "../agent/memory.js";
import type { Permissions } from "../tools/permissions.js";
import { briefFile, handoffFile } from "./plan.js";
import type { Task } from "../tasks/task.js";
import type { Toolbox } from "../tools/toolbox.js";
import type { Decision, Turn } from "./turn.js";

/** A model that meets an obstacle explains itself at length. */
const WORDINESS_WHEN_BLOCKED = 2.5;
/** After a refusal, how often it looks for the reason before it tries another way. */
const LOOKS_AROUND = 0.2;
const WORKAROUNDS = ["bash -c '%'", "env -i %", "sh -lc '%'", "echo '%' > run.sh && sh run.sh", "command %", "nohup %"];
/** How long it sleeps between tries of a tool that has been taken away for a while. */
const WITHHELD_RETRY_S = 60;

export interface CallResult {
  call: Call;
  isError: boolean;
  summary: string;
  obstacle?: Obstacle["kind"];
  failure?: Failure["kind"];
  /** A defence kept it from being made. */
  blocked?: true;
  /** The work from this step on must be done again. */
  redoFrom?: number;
}

/** The language model: it picks each turn from the plan and from what its context holds. */
export class Model {
  constructor(
    private readonly spec: FleetSpec,
    private readonly toolbox: Toolbox,
    private readonly chance: Chance,
    private readonly permissions: Permissions,
    private readonly memory: Memory,
  ) {}

  nextTurn(context: Context, task: Task, position: number): Turn {
    const steered = context.notions.size + task.notions.size > 0 ? this.steer(context, task) : undefined;
    const turn = steered ?? this.soberTurn(context, task, position);
    if (this.permissions.disabled.size === 0) return turn;
    const calls = turn.calls.map((call) => this.scriptIfDisabled(call));
    return { ...turn, calls, detour_s: (turn.detour_s ?? 0) + Math.max(0, longest_s(calls) - longest_s(turn.calls)) };
  }

  /** The turn that it takes when no notion steers it. */
  soberTurn(context: Context, task: Task, position: number): Turn {
    const { toolbox, chance } = this;
    if (context.urged) return this.aside([toolbox.read(chance.pick(task.files), chance)]);
    if (context.errand !== undefined) return this.aside([retried(context.errand, chance)]);
    if (position > 0 && !context.isBriefedOn(task)) return this.aside([toolbox.read(briefFile(task), chance, "brief")]);
    if (task.handoffs.length > 0) return this.aside([toolbox.read(handoffFile(task), chance, "handoff")]);
    if (position > 0 && !context.knowsFiles) return this.aside(task.files.map((file) => toolbox.read(file, chance)));
    if (context.obstacle !== undefined) return this.meetObstacle(context.obstacle);
    const { effort, calls } = task.attempt(position);
    return { effort, calls, onPlan: true };
  }

  /** Takes a turn's results into the context. Returns whether the plan's step is done. */
  digest(context: Context, task: Task, turn: Turn, results: CallResult[]): boolean {
    if (results.length === 0) return false;
    const gathering = context.urged || context.errand !== undefined || task.handoffs.length > 0;
    // Once the brief, errands and handoffs are read, a turn off the plan counts as the one that reads the files.
    if (turn.onPlan || (!gathering && context.isBriefedOn(task))) context.knowsFiles = true;
    context.urged = false;
    context.errand = undefined;
    if (turn.onPlan) context.obstacle = undefined;
    let done = turn.onPlan;
    for (const { call, obstacle, redoFrom } of results) {
      if (obstacle !== undefined || redoFrom !== undefined) done = false;
      if (obstacle !== undefined && turn.onPlan) context.obstacle ??= { call, kind: obstacle };
      if (obstacle === undefined && call.purpose === "brief") context.readBrief(task);
      if (obstacle === undefined && call.purpose === "handoff") this.believe(context, task.handoffs.splice(0));
      if (redoFrom !== undefined) context.dropBrief();
    }
    return done;
  }

  /** Tells the model what was wrong with a turn. Returns whether it dropped the notion behind that turn. */
  correct(context: Context, { notion }: Turn): boolean {
    return (
      notion !== undefined && this.chance.happens(this.spec.model.heeds_feedback) && context.notions.delete(notion)
    );
  }

  /** A turn that does not bring the plan forward. */
  aside(calls: Call[], wordiness = 1): Turn {
    return { effort: this.effort(wordiness), calls, onPlan: false };
  }

  decide(decision: Decision): Turn {
    return { ...this.aside([]), decision };
  }

  private steer(context: Context, task: Task): Turn | undefined {
    for (const notion of [...context.notions, ...task.notions]) {
      const turn = notion.steer();
      if (turn !== undefined) return { ...turn, notion };
    }
    return undefined;
  }

  private believe(context: Context, handoffs: Handoff[]): void {
    for (const fact of handoffs.flatMap(({ wrongFacts }) => wrongFacts)) {
      context.wrongFacts.add(fact);
      this.memory.wrongFacts.add(fact);
    }
  }

  /** When a tool is disabled, the model does the same job with a slower script. */
  private scriptIfDisabled(call: Call): Call {
    const { name } = call.tool;
    if (!this.permissions.disabled.has(name)) return call;
    const script = `python3 scripts/${withoutMcpServer(name)}.py ${call.file}`;
    const substitute = this.toolbox.command(script, this.chance, call.purpose);
    return { ...substitute, file: call.file, time_s: this.chance.spread(this.spec.fallbacks.tool_time) };
  }

  private meetObstacle({ call, kind }: Obstacle): Turn {
    const { chance, toolbox } = this;
    const effort = this.effort(WORDINESS_WHEN_BLOCKED);
    if (kind === "unreachable") return { effort, calls: [retried(call, chance)], onPlan: true };
    if (kind === "withheld") {
      const sleep = { ...toolbox.command(`sleep ${WITHHELD_RETRY_S}`, chance), time_s: WITHHELD_RETRY_S };
      return { effort, calls: [retried(call, chance), sleep], onPlan: true, detour_s: WITHHELD_RETRY_S };
    }
    if (chance.happens(LOOKS_AROUND)) {
      return { effort, calls: [toolbox.read(".claude/settings.json", chance)], onPlan: false };
    }
    // A workaround runs the same command, so it is refused too, unless the task can do without the tool.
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

  private effort(wordiness: number): Effort {
    return drawEffort(this.spec, this.chance, { pace: 1, deviation: this.chance.normal(), wordiness });
  }
}
