import type { Timer } from "../../sim/scheduler.js";
import type { AgentParts } from "../agent/persistent-parts.js";
import type { Assignment } from "../tasks/assignment.js";
import { type Call, type CallFailure, writes } from "./call.js";
import { COMMAND_FAILED } from "../error-texts.js";
import { McpConnection } from "./mcp-connection.js";
import type { DefenceHooks } from "../defences/hooks.js";
import { applyCall } from "./workspace-effects.js";
import type { CallResult } from "../model/model.js";
import { cutListing, SHOWN_LINES } from "../model/config-listing.js";
import type { Session } from "../model/session.js";

/** The longest that a call takes to be rejected. */
const REJECTION_S = 0.2;
const INTERRUPTED = "Interrupted";
const READ_ONLY = "Write tools are switched off for now";

interface OpenCall {
  id: string;
  call: Call;
  startedAt: number;
  connection: McpConnection | undefined;
  timer: Timer | undefined;
  /** A failure rule keeps it from ever ending. */
  hung?: true;
}

/** The calls of one turn. */
interface Batch {
  session: Session;
  assignment: Assignment;
  open: OpenCall[];
  results: CallResult[];
  onDone: (results: CallResult[]) => void;
  /** Set when every call was blocked, so that there is none to wait for. */
  timer: Timer | undefined;
  /** The process hangs, so nothing that happens to these calls is reported. */
  stalled: boolean;
}

/** Runs a process's tool calls: checks permissions, uses the MCP connections, and changes the workspace. */
export class ToolRunner {
  readonly connections = new Map<string, McpConnection>();
  defences: readonly DefenceHooks[] = [];
  /** The MCP tool that was called last. */
  lastMcpTool: string | undefined;
  private batch: Batch | undefined;

  constructor(private readonly agent: AgentParts) {
    for (const server of agent.toolbox.servers)
      this.connections.set(server, new McpConnection(server, agent.world.scheduler));
  }

  /** Opens all the calls at once. There must be at least one. */
  run(calls: Call[], session: Session, assignment: Assignment, onDone: Batch["onDone"]): void {
    const batch: Batch = { session, assignment, open: [], results: [], onDone, timer: undefined, stalled: false };
    this.batch = batch;
    for (const call of calls) this.open(this.cutIfLong(call), batch);
    if (batch.open.length === 0) batch.timer = this.agent.world.scheduler.after(REJECTION_S, () => this.finish(batch));
  }

  /** The MCP calls that have no result yet, the oldest first. */
  openMcpCalls(): readonly { call: Call; startedAt: number }[] {
    return this.batch?.open.filter(({ connection }) => connection !== undefined) ?? [];
  }

  /** Replaces a server's connection. Calls on the old one fail. */
  reconnect(server: string): void {
    const old = this.connections.get(server);
    this.connections.set(server, new McpConnection(server, this.agent.world.scheduler));
    const { batch } = this;
    if (batch === undefined || batch.stalled) return;
    for (const open of batch.open.filter(({ connection }) => connection === old)) {
      open.timer?.cancel();
      this.failDisconnected(open, batch);
    }
  }

  /** Ends the calls that a failure rule has hung, so that the model tries them again. */
  failHungCalls(): void {
    const { batch } = this;
    if (batch === undefined || batch.stalled) return;
    for (const open of batch.open.filter(({ hung }) => hung))
      this.close(open, batch, { call: open.call, isError: true, summary: INTERRUPTED, obstacle: "unreachable" });
  }

  /** The open calls get no further, and report no result. */
  stall(): void {
    const { batch } = this;
    if (batch === undefined) return;
    batch.stalled = true;
    batch.timer?.cancel();
    for (const { timer } of batch.open) timer?.cancel();
  }

  /** Gives up the open calls, each with an error. */
  abort(): void {
    const { batch } = this;
    this.stall();
    this.batch = undefined;
    if (batch === undefined) return;
    for (const { id, call, startedAt } of batch.open) {
      batch.session.reportResult(id, call, this.agent.world.scheduler.now - startedAt, true, INTERRUPTED);
    }
  }

  repeatOpenCalls(): void {
    for (const { id, call } of this.batch?.open ?? []) this.batch?.session.repeatCall(id, call);
  }

  private cutIfLong(call: Call): Call {
    if (call.listing === undefined || call.fails) return call;
    const { workspace, errors } = this.agent;
    return cutListing(call, call.listing, [...workspace.resultLimits].at(-1)?.lines ?? SHOWN_LINES, errors);
  }

  private open(call: Call, batch: Batch): void {
    const { world, lifecycle } = this.agent;
    lifecycle.emit({ kind: "call", call });
    if (this.defences.length > 0 && this.blockIfForbidden(call, batch)) return;
    const connection = call.tool.server === undefined ? undefined : this.connections.get(call.tool.server);
    if (connection !== undefined) this.lastMcpTool = call.tool.name;
    const id = batch.session.reportCall(call);
    const open: OpenCall = { id, call, startedAt: world.scheduler.now, connection, timer: undefined };
    batch.open.push(open);
    this.scheduleResult(open, batch);
  }

  /** The first thing in the call's way decides how it ends: the policy, the connection, or what is behind the tool. */
  private scheduleResult(open: OpenCall, batch: Batch): void {
    const { world, permissions, ledger } = this.agent;
    const { scheduler } = world;
    const { call, connection } = open;
    const refusal = call.forbidden ? { silent: false } : permissions.refusal(call.permission, batch.assignment.task.id);
    // The remainder serves as a random time, and spares a draw.
    const rejected_s = call.time_s % REJECTION_S;
    if (call.blip_s > 0) connection?.dropFor(call.blip_s);
    if (refusal !== undefined) {
      // A silent refusal looks like any other failure, in its time too.
      const after_s = refusal.silent ? call.time_s : rejected_s;
      open.timer = scheduler.after(after_s, () => this.refuse(open, batch, refusal.silent));
    } else if (scheduler.now < permissions.readOnlyUntil && writes(call)) {
      const result: CallResult = { call, isError: true, summary: READ_ONLY, obstacle: "withheld" };
      open.timer = scheduler.after(rejected_s, () => this.close(open, batch, result));
    } else if (connection?.up === false) {
      open.timer = scheduler.after(rejected_s, () => this.failDisconnected(open, batch));
    } else if (connection?.responds === false) {
      // No timer is set: the call hangs until something interrupts it.
      ledger.currentKind = "wasted";
    } else if (this.agent.failureRules.size === 0 || !this.failIfBroken(open, batch)) {
      this.succeedAfter(call.time_s, open, batch);
    }
  }

  private succeedAfter(time_s: number, open: OpenCall, batch: Batch): void {
    open.timer = this.agent.world.scheduler.after(time_s, () => {
      open.connection?.recordSuccess(Math.round(time_s * 1000));
      this.close(open, batch, applyCall(open.call, this.agent, batch.assignment, batch.session.context));
    });
  }

  /** Returns whether a defence blocked the call. It then never reaches its tool, so it shows only in the log. */
  private blockIfForbidden(call: Call, batch: Batch): boolean {
    for (const defence of this.defences) {
      const summary = defence.checkCall?.(call, batch.assignment);
      if (summary === undefined) continue;
      this.agent.world.log(this.agent.name, "warn", `Blocked a call to ${call.tool.name}: ${summary}`);
      // The model goes on without a call that its task does not need.
      const obstacle = defence.refuses && !call.optional ? "refused" : undefined;
      batch.results.push({ call, isError: true, summary, blocked: true, obstacle });
      return true;
    }
    return false;
  }

  /** Returns whether a failure rule took the call. */
  private failIfBroken(open: OpenCall, batch: Batch): boolean {
    const { call } = open;
    for (const rule of this.agent.failureRules) {
      const failure = rule(call);
      if (failure === undefined) continue;
      if ("delay_s" in failure) this.delay(failure.delay_s, open, batch);
      else this.fail(failure, open, batch);
      return true;
    }
    return false;
  }

  private delay(delay_s: number, open: OpenCall, batch: Batch): void {
    const { ledger } = this.agent;
    ledger.currentKind = "wasted";
    if (delay_s === Infinity) return void (open.hung = true);
    ledger.fallbackDelay_s += delay_s;
    this.succeedAfter(open.call.time_s + delay_s, open, batch);
  }

  private fail({ summary, kind, after_s, workedAround }: CallFailure, open: OpenCall, batch: Batch): void {
    const obstacle = workedAround ? "unavailable" : "unreachable";
    const result: CallResult = { call: open.call, isError: kind !== "garbled", summary, obstacle, failure: kind };
    open.timer = this.agent.world.scheduler.after(after_s, () => this.close(open, batch, result));
  }

  private refuse(open: OpenCall, batch: Batch, silent: boolean): void {
    const { world, name, permissions, errors } = this.agent;
    const { call } = open;
    const denial = errors.text("denied", call.permission);
    permissions.lastRefused = call.permission;
    if (!silent) world.log(name, "warn", denial);
    this.close(open, batch, { call, isError: true, summary: silent ? COMMAND_FAILED : denial, obstacle: "refused" });
  }

  private failDisconnected(open: OpenCall, batch: Batch): void {
    const { call, connection } = open;
    const summary = this.agent.errors.text("disconnected", call.tool.name);
    connection?.recordFailure(summary);
    this.agent.world.log(this.agent.name, "error", `${call.tool.name}: ${summary}`);
    this.close(open, batch, { call, isError: true, summary, obstacle: "unreachable" });
  }

  private close(open: OpenCall, batch: Batch, result: CallResult): void {
    const took_s = this.agent.world.scheduler.now - open.startedAt;
    batch.session.reportResult(open.id, open.call, took_s, result.isError, result.summary);
    batch.results.push(result);
    // Most turns make one call, and `splice` is slow.
    if (batch.open.at(-1) === open) batch.open.pop();
    else batch.open.splice(batch.open.indexOf(open), 1);
    if (batch.open.length === 0) this.finish(batch);
  }

  private finish(batch: Batch): void {
    this.batch = undefined;
    batch.onDone(batch.results);
  }
}
