// Cuts agents' histories down to a span of time.
import { TICK_S } from "../../../protocol/alarm.js";
import { STATUS_EVERY_S } from "../../../protocol/telemetry.js";
import { RecentValues } from "../../../telemetry/sliding-windows.js";
import type { HistoryAgent, HistoryEntry, HistoryItem } from "../../../telemetry/sources/history-entry.js";

const MAX_ENTRIES_PER_TURN = 2000;

/** In Unix seconds. An open end is infinite. */
export interface TimeSpan {
  from: number;
  to: number;
}

export const overlaps = (one: TimeSpan, other: TimeSpan): boolean => one.from <= other.to && other.from <= one.to;

export const workOf = ({ at, worked_s }: HistoryEntry): TimeSpan => ({ from: at - worked_s, to: at });

interface AgentState {
  /** Agents are numbered as they appear, which is the same in every reading of the same files. */
  number: number;
  span: TimeSpan;
  /** Until the agent reaches the span: its entries since its last turn. */
  turn: RecentValues<HistoryEntry>;
  /** From then on: how far its clock is set back, so that it starts as it would in a file of its own. */
  shift_s?: number;
  lastKept?: HistoryEntry;
  isOver: boolean;
}

/** Keeps the work that overlaps each agent's span. An agent starts with a turn, so that no result lacks its call. */
export class TimeWindow {
  /** The numbers of the agents that have an entry in the window. */
  readonly kept = new Set<number>();
  private readonly agents = new Map<HistoryAgent, AgentState>();
  private count = 0;

  constructor(
    private readonly spanOf: (agent: HistoryAgent) => TimeSpan,
    private readonly only?: ReadonlySet<number>,
  ) {}

  /** The items that this one adds to the window. */
  add(item: HistoryItem): HistoryItem[] {
    if ("ended" in item) {
      const wasKept = this.agents.get(item.ended)?.lastKept !== undefined;
      this.agents.delete(item.ended);
      return wasKept ? [item] : [];
    }
    const state = this.agents.get(item.agent) ?? this.follow(item.agent);
    if (state.isOver) return [];
    state.isOver = workOf(item).from > state.span.to;
    const entries = state.isOver ? this.idleEnd(item, state) : state.lastKept ? [item] : this.start(item, state);
    state.lastKept = entries.at(-1) ?? state.lastKept;
    return entries.map((entry) => ({ ...entry, t: Math.round((entry.t - (state.shift_s ?? 0)) * 1000) / 1000 }));
  }

  private follow(agent: HistoryAgent): AgentState {
    const number = this.count++;
    const turn = new RecentValues<HistoryEntry>(MAX_ENTRIES_PER_TURN);
    const state = { number, span: this.spanOf(agent), turn, isOver: this.only?.has(number) === false };
    this.agents.set(agent, state);
    return state;
  }

  private start(entry: HistoryEntry, state: AgentState): HistoryEntry[] {
    if (entry.step?.event_type === "turn") state.turn.values.length = 0;
    state.turn.add(entry);
    if (entry.at < state.span.from) return [];
    const { t, worked_s } = state.turn.values[0] ?? entry;
    // By whole periods, so that ticks come when they did.
    state.shift_s = Math.max(0, Math.floor((t - worked_s - TICK_S) / STATUS_EVERY_S) * STATUS_EVERY_S);
    this.kept.add(state.number);
    return state.turn.values.splice(0);
  }

  /** An alarm may come after an agent's last step, so the idle time up to the span's end is kept too. */
  private idleEnd(next: HistoryEntry, { span, lastKept }: AgentState): HistoryEntry[] {
    const at = Math.min(workOf(next).from, span.to + TICK_S);
    if (lastKept === undefined || at <= lastKept.at) return [];
    return [{ agent: next.agent, at, line: lastKept.line, worked_s: 0, t: lastKept.t + at - lastKept.at }];
  }
}
