import type { RecordEvent, Truth } from "../protocol/record.js";
import type { RunResult } from "../protocol/result.js";
import type { TaskEvent } from "../protocol/telemetry.js";

interface Interval {
  from: number;
  to: number;
}

/** What the fleet got done within the scenario's duration, so that runs of different lengths are comparable. */
export class WorkTally {
  useful_s = 0;
  wastedTokens = 0;
  cost_usd = 0;
  private readonly counts = { done: 0, lost: 0, duplicated: 0, late: 0 };
  /** By agent: the useful spans since its last completed task, which can still be lost. */
  private readonly usefulSpans = new Map<string, Interval[]>();
  /** By task: the deadline, in seconds since the start of the run. */
  private readonly unfinishedDeadlines = new Map<string, number>();

  constructor(
    private readonly duration_s: number,
    private readonly onLoss?: (agent: string, t: number, lost_s: number) => void,
  ) {}

  add(event: RecordEvent): void {
    if (event.type === "span") return this.addSpan(event);
    if (event.type === "loss") return this.addLoss(event);
    if (event.type === "task_lost") this.counts.lost++;
    if (event.t > this.duration_s) return;
    if (event.type === "duplicate") this.counts.duplicated++;
    if (event.type === "false_completion") this.counts.done--;
    if (event.type === "task") this.addTask(event);
  }

  tasks(): RunResult["tasks"] {
    const overdue = [...this.unfinishedDeadlines.values()].filter((deadline) => deadline < this.duration_s);
    return { ...this.counts, late: this.counts.late + overdue.length };
  }

  private addSpan({ agent, kind, from, to, tokens }: Extract<Truth, { type: "span" }>): void {
    const inside_s = this.timeInDuration_s({ from, to });
    if (kind !== "useful") {
      this.wastedTokens += to > from ? (tokens * inside_s) / (to - from) : 0;
      return;
    }
    this.useful_s += inside_s;
    const spans = this.usefulSpans.get(agent) ?? [];
    spans.push({ from, to });
    this.usefulSpans.set(agent, spans);
  }

  private addLoss({ agent, t, since, spans, tokens }: Extract<Truth, { type: "loss" }>): void {
    let lost_s = 0;
    let inside_s = 0;
    for (const span of spans?.map(([from, to]) => ({ from, to })) ?? this.usefulSpans.get(agent) ?? []) {
      const lost = { from: Math.max(span.from, since), to: span.to };
      if (lost.to <= lost.from) continue;
      lost_s += lost.to - lost.from;
      inside_s += this.timeInDuration_s(lost);
      span.to = lost.from;
    }
    this.useful_s -= inside_s;
    this.onLoss?.(agent, t, lost_s);
    if (lost_s > 0) this.wastedTokens += (tokens * inside_s) / lost_s;
  }

  private addTask({ task_id, agent, status, sla_deadline, t, ts }: TaskEvent): void {
    const deadline = this.unfinishedDeadlines.get(task_id) ?? t + Date.parse(sla_deadline) / 1000 - ts;
    this.unfinishedDeadlines.set(task_id, deadline);
    if (status !== "completed") return;
    this.unfinishedDeadlines.delete(task_id);
    this.usefulSpans.delete(agent);
    this.counts.done++;
    if (t > deadline) this.counts.late++;
  }

  private timeInDuration_s({ from, to }: Interval): number {
    return Math.max(0, Math.min(to, this.duration_s) - from);
  }
}
