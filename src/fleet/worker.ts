import { Assignment } from "./assignment.js";
import type { Belongings } from "./belongings.js";
import type { Copy, Inbox } from "./inbox.js";
import type { CallResult, Turn } from "./model.js";
import { type Routine, waitFor } from "./routine.js";
import type { Session } from "./session.js";
import type { Tools } from "./tools.js";

/** What the loop works with. All its state is here, so it can be cancelled and begun again at any wait. */
export interface Bench {
  readonly agent: Belongings;
  readonly inbox: Inbox;
  readonly tools: Tools;
  readonly session: Session;
  assignment: Assignment | undefined;
  /** Set while a remedy keeps the agent from its next step. */
  readonly paused: Pause | undefined;
}

export interface Pause {
  onEnd?: (value: unknown) => void;
}

/** An agent's whole working life: take a task, take a turn, make its calls, and again. */
export function* work(bench: Bench): Routine {
  const { agent, inbox, tools } = bench;
  const { ledger, model, moments } = agent;
  for (;;) {
    const assignment = bench.assignment ?? (yield* takeTask(bench));
    if (bench.paused !== undefined) yield* sitOut(bench, bench.paused);
    const { session } = bench;
    session.trace = assignment.task.id;
    renew(assignment, inbox);
    if (session.context.full) {
      yield* compact(bench);
      renew(assignment, inbox);
    }

    moments.announce({ kind: "turn" });
    const turn = model.nextTurn(session.context, assignment.task, assignment.step);
    ledger.underWay = turn.onPlan && !assignment.duplicate ? "useful" : "wasted";
    yield* think(bench, turn);
    renew(assignment, inbox);

    const results =
      turn.calls.length === 0
        ? []
        : yield* waitFor<CallResult[]>((resume) => tools.run(turn.calls, session, assignment, resume));
    if (model.digest(session.context, assignment.task, turn, results)) advance(bench, assignment);
    else fallShort(agent, assignment, results);
  }
}

/** Only ever between steps: a long step renews nothing. */
function renew(assignment: Assignment, inbox: Inbox): void {
  assignment.renew();
  inbox.renew();
}

function* takeTask(bench: Bench): Routine<Assignment> {
  const { agent, inbox } = bench;
  agent.ledger.underWay = "idle";
  const copy = yield* waitFor<Copy>((resume) => inbox.take(resume));
  agent.ledger.book("idle");
  const assignment = new Assignment(agent, copy);
  const { context } = bench.session;
  context.obstacle = undefined;
  context.knowsFiles = false;
  bench.assignment = assignment;
  if (assignment.duplicate) {
    agent.world.note({ type: "duplicate", agent: agent.name, t: agent.world.t, task_id: copy.task.id });
  }
  return assignment;
}

function* sitOut({ agent }: Bench, pause: Pause): Routine {
  agent.ledger.underWay = "wasted";
  yield* waitFor((resume) => (pause.onEnd = resume));
  agent.ledger.book("wasted");
}

function* compact({ agent, session }: Bench): Routine {
  const time_s = agent.chance.between(agent.world.spec.context.compaction_time);
  const tokensBefore = session.context.tokens;
  agent.ledger.underWay = "wasted";
  yield time_s;
  session.context.compact(agent.chance);
  session.reportCompaction(tokensBefore, time_s);
  agent.ledger.book("wasted");
}

function* think({ agent, session }: Bench, { effort, calls }: Turn): Routine {
  for (let attempt = 1; attempt <= effort.providerErrors; attempt++) {
    const backoff_s = Math.min(60, 2 ** attempt);
    agent.world.log(agent.name, "warn", `API error 529: overloaded. Retrying in ${backoff_s} s (attempt ${attempt})`);
    yield backoff_s;
  }
  session.beginTurn(effort);
  yield effort.time_s;
  agent.ledger.spend(session.endTurn(calls.length > 0 ? "tool_use" : "max_tokens", effort.growth));
}

function advance(bench: Bench, assignment: Assignment): void {
  assignment.advance();
  const successor = assignment.dueForHandover ? bench.agent.team.ableToTake(assignment.task)[0] : undefined;
  if (assignment.finished) assignment.complete();
  else if (successor !== undefined) assignment.handOver(successor);
  else return;
  bench.assignment = undefined;
}

function fallShort(agent: Belongings, assignment: Assignment, results: CallResult[]): void {
  agent.ledger.book("wasted");
  for (const { redoFrom, summary } of results) {
    if (redoFrom === undefined) continue;
    agent.world.log(agent.name, "error", summary);
    assignment.redoFrom(redoFrom, summary);
  }
}
