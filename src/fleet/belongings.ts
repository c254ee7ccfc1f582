import type { Chance } from "../engine/chance.js";
import type { StepMeter } from "../protocol/meter.js";
import type { Toolbox } from "./call.js";
import type { Ledger } from "./ledger.js";
import type { Model } from "./model.js";
import type { Moments } from "./moment.js";
import type { Permissions } from "./permissions.js";
import type { Task } from "./task.js";
import type { Workspace } from "./workspace.js";
import type { World } from "./world.js";

/** What an agent knows of the rest of the fleet. */
export interface Team {
  readonly toolbox: Toolbox;
  readonly tasks: ReadonlyMap<string, Task>;
  /** The agents, other than its own, that may use all that a task needs. The least busy comes first. */
  ableToTake(task: Task): string[];
}

/** The parts of an agent that outlive its process. */
export interface Belongings {
  readonly name: string;
  readonly world: World;
  readonly team: Team;
  readonly model: Model;
  readonly workspace: Workspace;
  readonly permissions: Permissions;
  readonly meter: StepMeter;
  readonly ledger: Ledger;
  readonly moments: Moments;
  /** For start-up times, session ids and compactions. */
  readonly chance: Chance;
}
