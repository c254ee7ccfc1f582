import { z } from "zod";
import { choice, duration } from "./values.js";

const text = z.string().max(2000);

/** Every control action, with its arguments. All arguments are optional. */
export const actions = {
  nudge: { effect: "Interrupts the turn and demands an action.", args: { message: text } },
  context_reset: { effect: "Checkpoints, then starts a new session.", args: { preserve_task: z.boolean() } },
  mcp_restart: { effect: "Restarts one server's connection, or all of them.", args: { server: text } },
  workspace_sync: { effect: "Brings the workspace up to main.", args: { strategy: choice(["rebase", "reset"]) } },
  state_refresh: { effect: "Re-reads task records and drops finished or duplicate work.", args: {} },
  grant_permission: { effect: "Allows a tool, by default the one last refused.", args: { tool: text } },
  reassign: { effect: "Hands the task to an agent that may do it.", args: { to: text } },
  restart: { effect: "Deletes the pod.", args: {} },
  set_ack_wait: { effect: "Updates the inbox consumer's ack wait, by default to 30m.", args: { ack_wait: duration } },
  set_strategy: {
    effect: "Patches the Deployment's strategy, by default to Recreate.",
    args: { strategy: choice(["Recreate", "RollingUpdate"]) },
  },
  page_human: { effect: "Calls a person, who cures anything after a median of 20 minutes.", args: {} },
} as const;

export type Action = keyof typeof actions;
export const ACTIONS = Object.keys(actions) as Action[];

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
