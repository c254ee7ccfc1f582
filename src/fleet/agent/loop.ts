import type { Assignment } from "../tasks/assignment.js";
import { type Bench, type Pause, renew, waste } from "./runtime.js";
import type { CallResult } from "../model/model.js";
import { type Routine, waitFor } from "../../sim/routine.js";
import type { Turn } from "../model/turn.js";
import { conclude, stopTask, takeTask } from "../tasks/transitions.js";

const DONE = { kind: "done" } as const;
const LONGEST_BACKOFF_S = 60;

/** An agent's whole working life: take a task, take a turn, make its calls, and again. */
export function* work(bench: Bench): Routine {
  const { agent, tools } = bench;
  const { model, moments } = agent;
  for (;;) {
    const assignment = bench.assignment ?? (yield* takeTask(bench));
    if (bench.paused !== undefined) yield* waitOutPause(bench, bench.paused);
    const { session, defences } = bench;
    session.trace = assignment.task.id;
    renew(bench);
    if (defences.length > 0 && !(yield* mayGoOn(bench, assignment))) continue;
    if (session.context.full) yield* compact(bench);

    moments.announce({ kind: "turn" });
    const due = assignment.finished ? DONE : handoverDue(bench, assignment);
    let turn = due ? model.decide(due) : model.nextTurn(session.context, assignment.task, assignment.step);
    for (const defence of defences) turn = defence.shape?.(turn, assignment) ?? turn;
    yield* think(bench, turn, turn.onPlan && !assignment.duplicate);
    renew(bench);

    const { calls } = turn;
    const results =
      calls.length === 0 ? [] : yield* waitFor<CallResult[]>((resume) => tools.run(calls, session, assignment, resume));
    if (model.digest(session.context, assignment.task, turn, results)) assignment.advance();
    else bookWastedTurn(bench, assignment, results);
    for (const defence of defences) defence.afterTurn?.(turn, results, assignment);
    if (turn.decision !== undefined) yield* conclude(bench, assignment, turn.decision, turn);
  }
}

function handoverDue({ agent }: Bench, assignment: Assignment): Turn["decision"] {
  const { task } = assignment;
  const to = task.pinnedTo ?? (assignment.dueForHandover ? agent.team.ableToTake(task)[0] : undefined);
  return to === undefined || to === agent.name || assignment.duplicate ? undefined : { kind: "hand_over", to };
}

/** Lets each defence do its chores. Returns false if one of them stopped the task. */
function* mayGoOn(bench: Bench, assignment: Assignment): Routine<boolean> {
  let overhead_s = 0;
  for (const defence of bench.defences) {
    const stop = assignment.finished ? undefined : defence.stops?.(assignment);
    if (stop !== undefined) {
      yield* stopTask(bench, assignment, stop);
      return false;
    }
    const chore = defence.beforeTurn?.(assignment);
    if (chore !== undefined) yield* chore;
    overhead_s += defence.overhead_s ?? 0;
  }
  if (overhead_s > 0) yield* waste(bench, overhead_s);
  return true;
}

function* waitOutPause({ agent }: Bench, pause: Pause): Routine {
  agent.ledger.underWay = "wasted";
  yield* waitFor((resume) => (pause.onEnd = resume));
  agent.ledger.book("wasted");
}

function* compact(bench: Bench): Routine {
  const { agent, session } = bench;
  const time_s = agent.chance.between(agent.world.spec.context.compaction_time);
  const tokensBefore = session.context.tokens;
  yield* waste(bench, time_s);
  session.context.compact(agent.chance);
  session.reportCompaction(tokensBefore, time_s);
  renew(bench);
}

function* think(bench: Bench, { effort, calls, decision, detour_s = 0 }: Turn, useful: boolean): Routine {
  const { agent, session } = bench;
  const { world, provider, ledger } = agent;
  for (let attempt = 1; attempt <= effort.providerErrors || provider.refuses; attempt++) {
    const backoff_s = Math.min(LONGEST_BACKOFF_S, 2 ** attempt);
    world.log(agent.name, "warn", `API error 529: overloaded. Retrying in ${backoff_s} s (attempt ${attempt})`);
    yield* waste(bench, backoff_s);
  }
  if (provider.dropsNextStream) {
    provider.dropsNextStream = false;
    ledger.underWay = "wasted";
    // Nothing resumes this wait: only a remedy or the end of the process breaks it off.
    yield* waitFor(() => undefined);
  }
  const { model, fallbacks } = world.spec;
  const time_s = provider.onFallback ? effort.time_s * fallbacks.model_slowdown : effort.time_s;
  ledger.underWay = useful ? "useful" : "wasted";
  ledger.detour_s = detour_s + time_s - effort.time_s;
  session.beginTurn(provider.onFallback ? fallbacks.model : model.name, time_s, effort.outputTokens);
  yield time_s;
  const stopReason = calls.length > 0 ? "tool_use" : decision === undefined ? "max_tokens" : "end_turn";
  ledger.spend(session.endTurn(stopReason, effort.growth));
}

function bookWastedTurn({ agent }: Bench, assignment: Assignment, results: CallResult[]): void {
  agent.ledger.book("wasted");
  for (const { redoFrom, summary } of results) {
    if (redoFrom === undefined) continue;
    agent.world.log(agent.name, "error", summary);
    assignment.redoFrom(redoFrom, summary);
  }
}
