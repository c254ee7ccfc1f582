import type { Random } from "../../sim/random.js";
import type { DeploymentState } from "../../sim/broker-and-cluster-interfaces.js";
import type { AgentIdentity, FleetSpec } from "../../protocol/inputs.js";
import { StepMeter } from "../../telemetry/step-meter.js";
import { STATUS_EVERY_S } from "../../protocol/telemetry.js";
import type { AgentParts, Team } from "./persistent-parts.js";
import type { Assignment } from "../tasks/assignment.js";
import type { FailureRule } from "../tools/call.js";
import type { MainBranch } from "../main-branch.js";
import { reportInbox, reportRollout } from "../infrastructure-telemetry.js";
import { ErrorWording } from "../error-texts.js";
import { TimeLedger } from "./time-ledger.js";
import { Memory } from "./memory.js";
import { Model } from "../model/model.js";
import type { ToolText } from "../model/tool-text.js";
import { Lifecycle } from "./lifecycle-events.js";
import { Permissions } from "../tools/permissions.js";
import { Process } from "./process.js";
import type { Profile } from "./profile.js";
import { Provider } from "../model/provider.js";
import { every } from "../../sim/coroutine.js";
import { StoreClient } from "../tasks/store-client.js";
import type { Task } from "../tasks/task.js";
import type { Toolbox } from "../tools/toolbox.js";
import { Workspace } from "./workspace.js";
import type { World } from "../world.js";

/** One member of the fleet. It has a process for as long as it has a ready pod. */
export class Agent implements AgentParts {
  readonly name: string;
  readonly spec: FleetSpec;
  readonly toolbox: Toolbox;
  readonly model: Model;
  readonly workspace: Workspace;
  readonly permissions: Permissions;
  readonly memory = new Memory();
  readonly provider = new Provider();
  readonly store: StoreClient;
  readonly failureRules = new Set<FailureRule>();
  readonly errors = new ErrorWording((kind) => this.world.random(this.name, `wording of ${kind}`));
  readonly toolTexts = new Set<ToolText>();
  readonly meter: StepMeter;
  readonly ledger: TimeLedger;
  readonly lifecycle = new Lifecycle();
  readonly random: Random;
  readonly lookAlikeRandom: Random;
  readonly stopHookRandom: Random;
  readonly stallRandom: Random;
  process: Process | undefined;
  /** The truth: how many faults have been injected into the agent, and are not over. */
  openIncidents = 0;

  constructor(
    { name, role }: AgentIdentity,
    { spec, toolbox }: Profile,
    readonly world: World,
    readonly team: Team,
    main: MainBranch,
  ) {
    this.name = name;
    this.spec = spec;
    this.toolbox = toolbox;
    this.workspace = new Workspace(main, () => this.lifecycle.emit({ kind: "pull" }));
    this.permissions = new Permissions(world.spec, role);
    this.model = new Model(spec, toolbox, world.random(name, "model"), this.permissions, this.memory);
    this.store = new StoreClient(world, name, this.lifecycle, this.errors);
    this.meter = new StepMeter(spec.context.window);
    this.ledger = new TimeLedger(world, name);
    this.random = world.random(name, "process");
    this.lookAlikeRandom = world.random(name, "look-alikes");
    this.stopHookRandom = world.random(name, "refused_stops");
    this.stallRandom = world.random(name, "stalls");
  }

  /** The task that the agent is working on right now. */
  get assignment(): Assignment | undefined {
    return this.process?.responsive === true ? this.process.assignment : undefined;
  }

  /** Whether the agent is running and has no task. */
  get idle(): boolean {
    return this.process?.responsive === true && this.process.assignment === undefined;
  }

  /** Whether the agent is working on the task, has it buffered, or will resume it from a checkpoint. */
  holds(task: Task): boolean {
    const { process } = this;
    if (process?.responsive !== true && this.workspace.task === task.id)
      return this.world.spec.defences.checkpoints.enabled;
    return process?.assignment?.task === task || process?.inbox.buffer.some((copy) => copy.task === task) === true;
  }

  /** Starts in a steady state: reports are out of phase with other agents', and the context is partly full. */
  start(): void {
    const { world, random } = this;
    const phase = { min: 0, max: STATUS_EVERY_S };
    this.followPods(world.cluster.state(this.name), random.between(phase));
    const { after_compaction, compact_at, start } = this.spec.context;
    this.process?.session.context.add(
      Math.round(random.between({ min: after_compaction.min, max: compact_at })) - start,
    );
    every(world.scheduler, random.between(phase), STATUS_EVERY_S, () => reportInbox(world, this.name));
  }

  onDeployment(state: DeploymentState): void {
    reportRollout(this.world, this.name, state);
    this.followPods(state);
    this.lifecycle.emit({ kind: "change" });
  }

  /** Sends the current state as telemetry, since nothing from the warm-up was sent. */
  reportState(): void {
    reportRollout(this.world, this.name, this.world.cluster.state(this.name));
    reportInbox(this.world, this.name);
    if (this.process?.responsive !== true) return;
    this.process.reportHeartbeat();
    this.process.reportStatus();
    this.process.tools.repeatOpenCalls();
  }

  /** Ends the process if its pod or container has gone, and starts one in a pod that is ready. */
  private followPods({ pods }: DeploymentState, startup_s?: number): void {
    const pod = pods.find(({ ready }) => ready);
    const own = this.process?.pod;
    if (this.process !== undefined && (own?.name !== pod?.name || own?.restarts !== pod?.restarts)) {
      this.process.exit();
      this.process = undefined;
      this.lifecycle.emit({ kind: "exit" });
    }
    if (pod !== undefined) {
      this.process ??= new Process(this, pod, startup_s ?? this.random.logNormal(this.world.spec.startup));
    }
  }
}
