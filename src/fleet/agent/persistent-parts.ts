import type { Random } from "../../sim/random.js";
import type { StepMeter } from "../../telemetry/step-meter.js";
import type { FailureRule } from "../tools/call.js";
import type { ErrorWording } from "../error-texts.js";
import type { TimeLedger } from "./time-ledger.js";
import type { Memory } from "./memory.js";
import type { Model } from "../model/model.js";
import type { Lifecycle } from "./lifecycle-events.js";
import type { ToolText } from "../model/tool-text.js";
import type { Permissions } from "../tools/permissions.js";
import type { Provider } from "../model/provider.js";
import type { StoreClient } from "../tasks/store-client.js";
import type { Task } from "../tasks/task.js";
import type { Profile } from "./profile.js";
import type { Workspace } from "./workspace.js";
import type { World } from "../world.js";

/** What an agent knows of the rest of the fleet. */
export interface Team {
  readonly tasks: ReadonlyMap<string, Task>;
  /** No agent starts on a new task before this time. */
  frozenUntil: number;
  /** Says that a task has made progress, which ends the incident of any idle agent that had handed it on. */
  notifyProgress(task: Task): void;
  /** The other agents that have every permission that the task needs. The least busy comes first. */
  eligibleAgents(task: Task): string[];
  /** Keeps a task with the agent that has it, or with its first agent if that agent's role may not do the work. */
  pin(task: Task): void;
}

/** The parts of an agent that outlive its process. */
export interface AgentParts extends Profile {
  readonly name: string;
  readonly world: World;
  readonly team: Team;
  readonly model: Model;
  readonly workspace: Workspace;
  readonly permissions: Permissions;
  readonly memory: Memory;
  readonly provider: Provider;
  readonly store: StoreClient;
  /** Rules that make tool calls fail. Faults add them. */
  readonly failureRules: Set<FailureRule>;
  readonly errors: ErrorWording;
  /** What its tools say that reads like a task. */
  readonly toolTexts: Set<ToolText>;
  readonly meter: StepMeter;
  readonly ledger: TimeLedger;
  readonly lifecycle: Lifecycle;
  /** For start-up times, session ids and compactions. */
  readonly random: Random;
  /** For the look-alikes that are no part of a task's plan. */
  readonly lookAlikeRandom: Random;
  readonly stopHookRandom: Random;
  readonly stallRandom: Random;
}
