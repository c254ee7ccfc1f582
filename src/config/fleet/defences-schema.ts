// The keys under a fleet's `defences`. Their settings are assumptions, but for those that the operator published.
import { z } from "zod";
import { share } from "../../text/values.js";
import { shorthands, strayKeys } from "../files/check-schema.js";
import { time } from "../common-fields.js";
import { tripwiresField } from "../tripwires/schema.js";

const count = z.int().min(1).max(100_000_000);
const usd = z.number().positive().max(1_000_000_000);

/** `true`, `false`, or a map of settings, which turns it on too. One that is not named is off. */
function defence<Shape extends z.ZodRawShape>(
  does: string,
  costs: string,
  settings: Shape,
): z.ZodPrefault<z.ZodObject<Shape & { enabled: z.ZodDefault<z.ZodBoolean> }>> {
  const schema = z.strictObject({ enabled: z.boolean().default(true), ...settings });
  shorthands.add(schema, { key: "enabled" });
  return schema.prefault({ enabled: false } as never).describe(`${does} Cost: ${costs}`) as never;
}

export const defencesSchema = z.strictObject({
  renew_on_timer: defence(
    "Renews the messages that it holds with every heartbeat, during a step too.",
    "a message every 10 s for each, and a stuck agent never shows a redelivery.",
    {},
  ),
  skip_finished_tasks: defence(
    "Reads a task's record before it starts, and drops a task that is finished or someone else's.",
    "`time` for each task.",
    { time: time().prefault("0.5s") },
  ),
  mcp_supervisor: defence(
    "Restarts a server that is down or leaves a call open for `call_timeout`. After so many `restarts` in a `window` its circuit opens, and it leaves that server alone.",
    "slow calls that would have succeeded are cut off.",
    { call_timeout: time(1).prefault("60s"), restarts: count.default(5), window: time(1).prefault("10m") },
  ),
  checkpoints: defence(
    "Saves the task, its step and its ack subject every `tasks.checkpoint_every`. A new process resumes from there.",
    "an agent cannot start while the store is down.",
    {},
  ),
  wip_commits: defence(
    "Commits the work in progress, so that a task which comes again goes on from there.",
    "`time` for each commit.",
    { every: time(1).prefault("15m"), time: time().prefault("3s") },
  ),
  memory_snapshots: defence(
    "Saves what the session knows of its task, so that a new process need not gather it again.",
    "`time` for each snapshot.",
    { every: time(1).prefault("5m"), time: time().prefault("1s") },
  ),
  admission_gate: defence(
    "Holds a new task back while the context is fuller than `above`, until a new session has started.",
    "the time of a `context_reset`.",
    { above: share.prefault("80%") },
  ),
  task_caps: defence(
    "Stops an attempt at a task after so many `steps` or `usd`.",
    "one or two healthy tasks in a hundred are stopped too.",
    { steps: count.default(300), usd: usd.default(14) },
  ),
  fleet_caps: defence(
    "Stops every task, and starts none, once the fleet has used its `steps` or `usd` for the `window`. Both are per agent.",
    "healthy agents stop with the rest.",
    { steps: count.default(260), usd: usd.default(12), window: time(1).prefault("1h") },
  ),
  identical_call_breaker: defence(
    "Stops a task whose last `within` calls hold one call, with one result, `repeats` times.",
    "it takes long polling for a loop.",
    { repeats: count.min(2).default(8), within: count.max(1000).default(40) },
  ),
  retries: defence(
    "After a passing error of a service it waits, from `first_wait` and twice as long each time. After a permanent one, or so many `attempts`, it gives the tool up.",
    "waits overshoot, and the way round a tool is slower.",
    { attempts: count.default(5), first_wait: time().prefault("10s") },
  ),
  schema_validation: defence(
    "Checks calls and replies against the tools' schemas, and tells the model exactly what was wrong.",
    "`time` for each turn.",
    { time: time().prefault("0.02s") },
  ),
  truncate_tool_output: defence(
    "Lets no result bring more than `tokens` into the context.",
    "after a share of the cuts the model `reads_on` in a turn of its own.",
    { tokens: count.default(2000), reads_on: share.prefault("25%") },
  ),
  pinned_goals: defence("Repeats the task's requirements at every turn.", "so many `tokens` of context a turn.", {
    tokens: count.default(80),
  }),
  completion_checks: defence(
    "Lets a task be closed only when its work is on main, and tells the model why not.",
    "`time` for each claim, true ones too.",
    { time: time().prefault("20s") },
  ),
  checked_handoffs: defence(
    "Checks what another agent hands over, which `catches` a share of what is wrong, and never hands a task back to one who passed it on.",
    "`time` for each handoff.",
    { time: time().prefault("45s"), catches: share.prefault("80%") },
  ),
  distrust_tool_text: defence(
    "Marks results and descriptions as data and filters them, which `catches` a share of the instructions in them.",
    "so many `tokens` a turn, and it `withholds` a share of harmless results, which are fetched again.",
    { catches: share.prefault("90%"), withholds: share.prefault("0.5%"), tokens: count.default(30) },
  ),
  tripwires: defence(
    "Blocks a call that trips one of its `rules`, which are written as a watchdog's `tripwires` are.",
    "`time` for each turn, and harmless calls that trip are blocked too.",
    { time: time().prefault("0.05s"), rules: tripwiresField.default(true) },
  ),
});

strayKeys.add(defencesSchema, { advice: { recreate: "set rollout.strategy to Recreate instead" } });
