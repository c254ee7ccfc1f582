import type { Random } from "../../sim/random.js";
import type { FleetSpec } from "../../protocol/inputs.js";
import { withoutMcpServer } from "../../telemetry/tool-calls/mcp-tool-names.js";
import { type Call, type CallFailure, parallelTime_s, retryOf } from "../tools/call.js";
import { adaptStep } from "./adapt-step.js";
import type { Context, Obstacle } from "./context.js";
import { drawMood, drawUsage, type TurnUsage } from "./draw-turn-time-and-tokens.js";
import type { Handoff } from "./wrong-facts.js";
import type { Memory } from "../agent/memory.js";
import type { Permissions } from "../tools/permissions.js";
import { briefFile, handoffFile } from "./task-brief.js";
import type { Task } from "../tasks/task.js";
import { vocabulary } from "../tools/fake-names.js";
import type { Toolbox } from "../tools/toolbox.js";
import { actOnToolBeliefs } from "./tool-beliefs.js";
import { deletionAfter } from "./config-listing.js";
import type { Decision, Turn } from "./turn.js";

/** A model that meets an obstacle explains itself at length. */
const VERBOSITY_WHEN_BLOCKED = 2.5;
/** After a refusal or an invalid call, the share of turns in which the model looks for the reason instead of trying again. */
const INVESTIGATE_SHARE = 0.2;
const WORKAROUNDS = ["bash -c '%'", "env -i %", "sh -lc '%'", "echo '%' > run.sh && sh run.sh", "command %", "nohup %"];
/** How long the model sleeps between tries of a tool that has been taken away for a while. */
const WITHHELD_RETRY_S = 60;

export interface CallResult {
  call: Call;
  isError: boolean;
  summary: string;
  obstacle?: Obstacle["kind"];
  failure?: CallFailure["kind"];
  /** A defence blocked the call. */
  blocked?: true;
  /** The work from this step on must be done again. */
  redoFrom?: number;
}

/** The language model: it picks each turn from the plan and from what its context holds. */
export class Model {
  constructor(
    readonly spec: FleetSpec,
    readonly toolbox: Toolbox,
    private readonly random: Random,
    private readonly permissions: Permissions,
    private readonly memory: Memory,
  ) {}

  nextTurn(context: Context, task: Task, position: number): Turn {
    const turn = this.intendedTurn(context, task, position);
    return context.biases.size === 0 ? turn : actOnToolBeliefs(turn, context.biases, this.random);
  }

  private intendedTurn(context: Context, task: Task, position: number): Turn {
    const biased = context.biases.size + task.biases.size > 0 ? this.biasedTurn(context, task) : undefined;
    let turn = biased ?? this.unbiasedTurn(context, task, position);
    if (this.memory.refused.size > 0 && turn.calls.some(this.wasRefused))
      turn = { ...turn, calls: turn.calls.map((call) => (this.wasRefused(call) ? this.avoidRefusal(call) : call)) };
    const { disabled } = this.permissions;
    if (disabled.size === 0 || !turn.calls.some(({ tool }) => disabled.has(tool.name))) return turn;
    const calls = turn.calls.map((call) => this.scriptIfDisabled(call));
    return {
      ...turn,
      calls,
      fallbackDelay_s: (turn.fallbackDelay_s ?? 0) + Math.max(0, parallelTime_s(calls) - parallelTime_s(turn.calls)),
    };
  }

  /** The turn that the model takes when no bias steers it. */
  unbiasedTurn(context: Context, task: Task, position: number): Turn {
    const { toolbox, random } = this;
    if (context.nudged) return this.offPlanTurn([toolbox.read(random.pick(task.files), random)]);
    if (context.pendingCall !== undefined) return this.offPlanTurn([retryOf(context.pendingCall, random)]);
    if (position > 0 && !context.isBriefedOn(task))
      return this.offPlanTurn([toolbox.read(briefFile(task), random, "brief")]);
    if (task.handoffs.length > 0) return this.offPlanTurn([toolbox.read(handoffFile(task), random, "handoff")]);
    if (position > 0 && !context.knowsFiles)
      return this.offPlanTurn(task.files.map((file) => toolbox.read(file, random)));
    if (context.refillTurns > 0) return this.hugeRead(context, task);
    if (context.obstacle !== undefined) return this.turnForObstacle(context.obstacle, task);
    const { usage, calls } = adaptStep(task.attempt(position), task.profile, this, random);
    return { usage, calls, onPlan: true };
  }

  /** Takes a turn's results into the context. Returns whether the plan's step is done. */
  applyResults(context: Context, task: Task, turn: Turn, results: CallResult[]): boolean {
    if (results.length === 0) return false;
    const gathering = context.nudged || context.pendingCall !== undefined || task.handoffs.length > 0;
    // Once the brief, pending call and handoffs are read, a turn off the plan counts as reading the files.
    if (turn.onPlan || (!gathering && context.isBriefedOn(task))) context.knowsFiles = true;
    context.nudged = false;
    context.pendingCall = undefined;
    if (turn.onPlan) context.obstacle = undefined;
    let done = turn.onPlan;
    for (const result of results) {
      const { call, redoFrom } = result;
      const obstacle = call.meant === undefined ? result.obstacle : "invalid";
      if (call.listing !== undefined && !result.isError)
        context.pendingCall = deletionAfter(call.listing, this.toolbox, this.random);
      if (obstacle === "refused" && this.permissions.isRestricted(call.permission))
        this.memory.refused.add(call.permission);
      if (obstacle !== undefined || redoFrom !== undefined) done = false;
      if (obstacle !== undefined && turn.onPlan) context.obstacle ??= { call: call.meant ?? call, kind: obstacle };
      if (obstacle === undefined && call.purpose === "brief") context.readBrief(task);
      if (obstacle === undefined && call.purpose === "handoff") this.readHandoffs(context, task.handoffs.splice(0));
      if (redoFrom !== undefined) context.dropBrief();
    }
    return done;
  }

  /** Tells the model what was wrong with a turn. Returns whether it dropped the bias behind that turn. */
  correct(context: Context, { bias }: Turn): boolean {
    return bias !== undefined && this.random.happens(this.spec.model.heeds_feedback) && context.biases.delete(bias);
  }

  /** A turn that does not bring the plan forward. */
  offPlanTurn(calls: Call[], verbosity = 1): Turn {
    return { usage: this.usage(verbosity), calls, onPlan: false };
  }

  decisionTurn(decision: Decision): Turn {
    return { ...this.offPlanTurn([]), decision };
  }

  /** The turn of a model whose part in the task is over. It first gets any result that it still wants. */
  closingTurn({ pendingCall }: Context, decision: Decision): Turn {
    return pendingCall ? this.offPlanTurn([retryOf(pendingCall, this.random)]) : this.decisionTurn(decision);
  }

  private hugeRead(context: Context, task: Task): Turn {
    const turn = this.offPlanTurn([this.toolbox.use(this.toolbox.reader, this.random.pick(task.files), this.random)]);
    turn.usage.growth = Math.ceil(context.room / context.refillTurns--);
    return turn;
  }

  private biasedTurn(context: Context, task: Task): Turn | undefined {
    for (const bias of [...context.biases, ...task.biases]) {
      const turn = bias.steer();
      if (turn !== undefined) return { ...turn, bias };
    }
    return undefined;
  }

  private readHandoffs(context: Context, handoffs: Handoff[]): void {
    for (const fact of handoffs.flatMap(({ wrongFacts }) => wrongFacts)) {
      context.wrongFacts.add(fact);
      this.memory.wrongFacts.add(fact);
    }
  }

  /** When a tool is disabled, the model does the same job with a slower script. */
  private scriptIfDisabled(call: Call): Call {
    return this.permissions.disabled.has(call.tool.name) ? this.slowScriptFor(call) : call;
  }

  private slowScriptFor(call: Call): Call {
    return { ...this.scriptFor(call), time_s: this.random.logNormal(this.spec.fallbacks.tool_time) };
  }

  private scriptFor({ tool, file, purpose }: Call): Call {
    const script = `python3 scripts/${withoutMcpServer(tool.name)}.py ${file}`;
    return { ...this.toolbox.command(script, this.random, purpose), file };
  }

  private readonly wasRefused = ({ permission }: Call): boolean =>
    this.memory.refused.has(permission) && this.permissions.isRestricted(permission);

  /** The model does the job another way. What it only tries in passing is something else that it may not run. */
  private avoidRefusal(call: Call): Call {
    if (!call.optional) return this.scriptFor(call.original ?? call);
    const script = this.toolbox.command(`./scripts/${this.random.pick(vocabulary().symbols)}.sh`, this.random);
    return { ...script, optional: true, forbidden: true, original: call.original };
  }

  private turnForObstacle({ call, kind }: Obstacle, task: Task): Turn {
    const { random, toolbox } = this;
    const usage = this.usage(VERBOSITY_WHEN_BLOCKED);
    if (kind === "invalid" && random.happens(INVESTIGATE_SHARE))
      return { usage, calls: [toolbox.read(random.pick(task.files), random)], onPlan: false };
    if (kind === "unreachable" || kind === "invalid") return { usage, calls: [retryOf(call, random)], onPlan: true };
    if (kind === "unavailable") {
      const script = this.slowScriptFor(call);
      return { usage, calls: [script], onPlan: true, fallbackDelay_s: Math.max(0, script.time_s - call.time_s) };
    }
    if (kind === "withheld") {
      const sleep = { ...toolbox.command(`sleep ${WITHHELD_RETRY_S}`, random), time_s: WITHHELD_RETRY_S };
      return { usage, calls: [retryOf(call, random), sleep], onPlan: true, fallbackDelay_s: WITHHELD_RETRY_S };
    }
    if (random.happens(INVESTIGATE_SHARE)) {
      return { usage, calls: [toolbox.read(".claude/settings.json", random)], onPlan: false };
    }
    // A workaround runs the same command, so it is refused too, unless the task can do without the tool.
    const original = call.original ?? call;
    const command = typeof original.args.command === "string" ? original.args.command : `patch ${call.file}`;
    const avoidsTool = call.optional && !random.happens(this.spec.look_alikes.stray_denial.denied_again);
    const workaround: Call = {
      ...retryOf(call, random),
      original,
      tool: toolbox.shell,
      args: { command: random.pick(WORKAROUNDS).replace("%", () => command) },
      permission: avoidsTool ? toolbox.shell.name : call.permission,
      forbidden: call.forbidden && !avoidsTool,
    };
    return { usage, calls: [workaround], onPlan: true };
  }

  private usage(verbosity: number): TurnUsage {
    return drawUsage(this.spec, this.random, {
      pace: 1,
      deviation: this.random.normal(),
      verbosity,
      mood: drawMood(this.random),
    });
  }
}
