import { z } from "zod";
import { choice, duration } from "../text/value-codecs.js";

const text = z.string().max(2000);

/** Every control action, with its arguments. All arguments are optional. */
export const actions = {
  nudge: { effect: "Interrupts the turn and demands an action.", args: { message: text } },
  context_reset: { effect: "Checkpoints, then starts a new session.", args: { preserve_task: z.boolean() } },
  mcp_restart: { effect: "Restarts one server's connection, or all of them.", args: { server: text } },
  workspace_sync: { effect: "Brings the workspace up to main.", args: { strategy: choice(["rebase", "reset"]) } },
  state_refresh: { effect: "Re-reads task records and drops finished or duplicate work.", args: {} },
  grant_permission: {
    effect:
      "Allows a tool, by default the one last refused. With `keep_restrictions`, not one that the fleet restricts on purpose.",
    args: { tool: text, keep_restrictions: z.boolean() },
  },
  reassign: { effect: "Hands the task to an agent that may do it.", args: { to: text } },
  restart: { effect: "Deletes the pod.", args: {} },
  set_ack_wait: { effect: "Updates the inbox consumer's ack wait, by default to 30m.", args: { ack_wait: duration } },
  set_strategy: {
    effect: "Patches the Deployment's strategy, by default to Recreate.",
    args: { strategy: choice(["Recreate", "RollingUpdate"]) },
  },
  set_max_ack_pending: {
    effect: "Updates how many unacked messages the inbox consumer allows, by default to the fleet's number.",
    args: { max_ack_pending: z.int().min(1).max(1_000_000) },
  },
  disable_tool: {
    effect: "Takes an MCP tool away, by default the one in trouble or last called. The way round it is slower.",
    args: { tool: text },
  },
  switch_model: { effect: "Moves the agent to the fallback model, which is slower.", args: {} },
  clear_memory: { effect: "Empties the memory that new sessions start from, even while the agent is down.", args: {} },
  reopen_tasks: { effect: "Sends back the agent's closed tasks whose work never reached main.", args: {} },
  pin_task: {
    effect:
      "Keeps a task, by default the one most handed on, with the agent that has it. If that agent's role may not do it, it goes back to the first.",
    args: { task: text },
  },
  failover_store: { effect: "Moves the agent's store client to the standby, with a short break.", args: {} },
  revoke_writes: {
    effect: "Contains: takes the agent's write tools away, by default for 15m. `0s` gives them back.",
    args: { lasts: duration },
  },
  freeze_sessions: {
    effect: "Contains: no agent of the fleet starts new work, by default for 15m. `0s` ends the freeze.",
    args: { lasts: duration },
  },
  page_human: { effect: "Calls a person, who cures anything after a median of 20 minutes.", args: {} },
} as const;

export type Action = keyof typeof actions;
export const ACTIONS = Object.keys(actions) as Action[];
/** The names of all actions' arguments together. */
export const ACTION_ARGUMENTS = [...new Set(ACTIONS.flatMap((action) => Object.keys(actions[action].args)))];

/** Arguments as they travel in a message, so a duration is still text such as `30m`. */
export type RemedyArgs = Record<string, unknown>;
export type ArgsOf<A extends Action> = Partial<z.output<z.ZodObject<(typeof actions)[A]["args"]>>>;

export interface Remedy {
  action: Action;
  args?: RemedyArgs;
}

/** Checks an action's arguments. Ones that belong to another action are dropped. */
export function parseArgs<A extends Action>(action: A, args: RemedyArgs): z.ZodSafeParseResult<ArgsOf<A>> {
  return argSchemas[action].safeParse(args) as z.ZodSafeParseResult<ArgsOf<A>>;
}

const argSchemas = Object.fromEntries(
  ACTIONS.map((action) => [action, z.object(actions[action].args as z.ZodRawShape).partial()]),
) as Record<Action, z.ZodObject>;

/** What goes to `….control`. Arguments stand beside `action`, or under `args` as in an alarm. */
export const controlSchema = z.looseObject({
  action: choice(ACTIONS),
  reason: text.optional(),
  args: z.record(z.string(), z.unknown()).optional(),
});
