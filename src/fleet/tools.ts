import type { Timer } from "../engine/scheduler.js";
import type { Assignment } from "./assignment.js";
import type { Belongings } from "./belongings.js";
import { type Call, COMMAND_FAILED } from "./call.js";
import { Connection, CONNECTION_CLOSED } from "./connection.js";
import { carryOut } from "./effects.js";
import type { CallResult } from "./model.js";
import type { Session } from "./session.js";

/** How long a call takes to be turned away, at most. */
const REJECTION_S = 0.2;

interface OpenCall {
  id: string;
  call: Call;
  startedAt: number;
  connection: Connection | undefined;
  timer: Timer | undefined;
}

/** The calls of one turn. */
interface Batch {
  session: Session;
  assignment: Assignment;
  open: OpenCall[];
  results: CallResult[];
  onDone: (results: CallResult[]) => void;
}

/** Runs a process's calls: past the policy, over its MCP connections, into the workspace. */
export class Tools {
  readonly connections = new Map<string, Connection>();
  private batch: Batch | undefined;

  constructor(private readonly agent: Belongings) {
    for (const server of agent.team.toolbox.servers)
      this.connections.set(server, new Connection(server, agent.world.scheduler));
  }

  /** Opens all the calls at once. There must be at least one. */
  run(calls: Call[], session: Session, assignment: Assignment, onDone: Batch["onDone"]): void {
    const batch: Batch = { session, assignment, open: [], results: [], onDone };
    this.batch = batch;
    for (const call of calls) this.open(call, batch);
  }

  /** Replaces a server's connection. Calls on the old one fail. */
  reconnect(server: string): void {
    const old = this.connections.get(server);
    this.connections.set(server, new Connection(server, this.agent.world.scheduler));
    const { batch } = this;
    for (const open of batch?.open.filter(({ connection }) => connection === old) ?? []) {
      open.timer?.cancel();
      if (batch !== undefined) this.cutOff(open, batch);
    }
  }

  /** The open calls get no further, and nothing is said of them. */
  stall(): void {
    for (const { timer } of this.batch?.open ?? []) timer?.cancel();
  }

  /** Gives up the open calls, each with an error. */
  abort(): void {
    const { batch } = this;
    this.stall();
    this.batch = undefined;
    for (const { id, call, startedAt } of batch?.open ?? []) {
      batch?.session.reportResult(id, call, this.agent.world.scheduler.now - startedAt, true, "Interrupted");
    }
  }

  repeatOpenCalls(): void {
    for (const { id, call } of this.batch?.open ?? []) this.batch?.session.repeatCall(id, call);
  }

  private open(call: Call, batch: Batch): void {
    const { world, permissions, moments, ledger } = this.agent;
    const { scheduler } = world;
    moments.announce({ kind: "call", call });
    const connection = call.tool.server === undefined ? undefined : this.connections.get(call.tool.server);
    const id = batch.session.reportCall(call);
    const open: OpenCall = { id, call, startedAt: scheduler.now, connection, timer: undefined };
    batch.open.push(open);

    const refusal = permissions.refusal(call.permission, batch.assignment.task.id);
    // The remainder varies from call to call, as a draw of its own would.
    const rejected_s = call.time_s % REJECTION_S;
    if (call.blip_s > 0) connection?.dropFor(call.blip_s);
    if (refusal !== undefined) {
      // A silent refusal looks like any other failure, in its time too.
      const after_s = refusal.silent ? call.time_s : rejected_s;
      open.timer = scheduler.after(after_s, () => this.refuse(open, batch, refusal.silent));
    } else if (connection?.up === false) {
      open.timer = scheduler.after(rejected_s, () => this.cutOff(open, batch));
    } else if (connection?.answers === false) {
      ledger.underWay = "wasted";
    } else {
      open.timer = scheduler.after(call.time_s, () => {
        connection?.noteAnswer(Math.round(call.time_s * 1000));
        this.close(open, batch, carryOut(call, this.agent, batch.assignment, batch.session.context));
      });
    }
  }

  private refuse(open: OpenCall, batch: Batch, silent: boolean): void {
    const { world, name, permissions } = this.agent;
    const { call } = open;
    const denial = `Permission to use ${call.permission} has been denied`;
    permissions.lastRefused = call.permission;
    if (!silent) world.log(name, "warn", denial);
    this.close(open, batch, { call, isError: true, summary: silent ? COMMAND_FAILED : denial, obstacle: "refused" });
  }

  private cutOff(open: OpenCall, batch: Batch): void {
    const { call, connection } = open;
    connection?.noteFailure();
    this.agent.world.log(this.agent.name, "error", `${call.tool.name}: ${CONNECTION_CLOSED}`);
    this.close(open, batch, { call, isError: true, summary: CONNECTION_CLOSED, obstacle: "unreachable" });
  }

  private close(open: OpenCall, batch: Batch, result: CallResult): void {
    const took_s = this.agent.world.scheduler.now - open.startedAt;
    batch.session.reportResult(open.id, open.call, took_s, result.isError, result.summary);
    batch.results.push(result);
    batch.open.splice(batch.open.indexOf(open), 1);
    if (batch.open.length > 0) return;
    this.batch = undefined;
    batch.onDone(batch.results);
  }
}
