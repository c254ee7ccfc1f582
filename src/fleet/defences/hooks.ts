import type { Assignment } from "../tasks/assignment.js";
import type { Call } from "../tools/call.js";
import type { TaskCopy } from "../tasks/inbox.js";
import type { CallResult } from "../model/model.js";
import type { Routine } from "../../sim/routine.js";
import type { TaskStop } from "../tasks/task.js";
import type { Decision, Turn } from "../model/turn.js";

/** One defence in one process. The agent's loop calls whichever of these it has, and may be cancelled in any wait. */
export interface DefenceHooks {
  /** The time that it adds to every turn. */
  readonly overhead_s?: number;
  /** The process has started up, and has its task back if there was a checkpoint. */
  onStart?(): void;
  /** At every heartbeat, whatever the loop is doing. */
  onHeartbeat?(): void;
  /** Whether to take up a copy now. One that it leaves in the buffer is offered again. */
  admit?(copy: TaskCopy): Routine<boolean>;
  /** Asked before every turn. */
  shouldStop?(assignment: Assignment): TaskStop | undefined;
  /** What it has to do before this turn, if anything. */
  beforeTurn?(assignment: Assignment): Routine | undefined;
  /** Changes what a turn brings into the context. */
  transformTurn?(turn: Turn, assignment: Assignment): Turn | undefined;
  /** Why the call must not be made, if so. */
  checkCall?(call: Call, assignment: Assignment): string | undefined;
  /** Set if a call that it screens out counts as refused, so that the model cannot go on without it. */
  readonly refuses?: true;
  afterTurn?(turn: Turn, results: CallResult[], assignment: Assignment): void;
  /** Whether the task may leave the agent's hands in this way. `turn` is the one in which the model decided. */
  approve?(assignment: Assignment, decision: Decision, turn: Turn): Routine<boolean>;
  /** Whether it keeps an instruction in a tool's text from the model. */
  catchesInstruction?(): boolean;
}
