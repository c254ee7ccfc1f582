import type { Assignment } from "../tasks/assignment.js";
import type { Call } from "../tools/call.js";
import type { TaskCopy } from "../tasks/inbox.js";
import type { CallResult } from "../model/model.js";
import type { Routine } from "../../sim/coroutine.js";
import type { TaskStop } from "../tasks/task.js";
import type { Decision, Turn } from "../model/turn.js";

/** One defence in one process. The agent's loop calls the hooks that are set, and may be cancelled in any wait. */
export interface DefenceHooks {
  /** The time that the defence adds to every turn. */
  readonly overhead_s?: number;
  /** The process has started up, and has its task back if there was a checkpoint. */
  onStart?(): void;
  /** At every heartbeat, whatever the loop is doing. */
  onHeartbeat?(): void;
  /** Whether to start on a delivered task now. A copy that is left in the buffer is offered again. */
  admit?(copy: TaskCopy): Routine<boolean>;
  /** Called before every turn. Returns the reason to stop the task, if there is one. */
  shouldStop?(assignment: Assignment): TaskStop | undefined;
  /** Work that the defence must do before this turn, if any. */
  beforeTurn?(assignment: Assignment): Routine | undefined;
  /** Changes what a turn brings into the context. */
  transformTurn?(turn: Turn, assignment: Assignment): Turn | undefined;
  /** Returns the reason to block the call, if there is one. */
  checkCall?(call: Call, assignment: Assignment): string | undefined;
  /** Set if a call that `checkCall` blocks counts as refused, so that the model cannot go on without it. */
  readonly refuses?: true;
  afterTurn?(turn: Turn, results: CallResult[], assignment: Assignment): void;
  /** Whether the model may complete, give up or hand over the task. `turn` is the one in which it decided to. */
  approve?(assignment: Assignment, decision: Decision, turn: Turn): Routine<boolean>;
  /** Whether the defence keeps an instruction in a tool's text from the model. */
  catchesInstruction?(): boolean;
}
