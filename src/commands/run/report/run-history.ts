import type { EndEvent, Healer, RecordEvent, SpanKind, RecordHeader } from "../../../protocol/record.js";
import type { RemedyEvent } from "../../../protocol/telemetry.js";
import type { Alert } from "../../../score/alerts.js";
import { Scorer } from "../../../score/scorer.js";
import { type Entry, entryFor, entryForAlert, senderOf } from "./timeline.js";

/** Counted apart, so that a flood of false alarms cannot crowd out an incident. */
const MOST_ENTRIES = { inIncidents: 1500, elsewhere: 500 };

export interface Span {
  kind: SpanKind;
  from: number;
  to: number;
}

/** A remedy, from its sending to its answer. A change from outside is its own answer. */
export interface Attempt {
  t: number;
  action: string;
  sender: string;
  paged: boolean;
  answer?: Pick<RemedyEvent, "t" | "result" | "message">;
}

/** An incident's moments, whether or not its run can be scored. */
export interface Course {
  entry: number;
  /** The fault's own options. */
  options: Record<string, unknown>;
  fault: string;
  agent: string;
  injection?: { t: number; detail: string };
  onsetAt?: number;
  cure?: { t: number; by: Healer };
  recoveryAt?: number;
}

export interface Lane {
  agent: string;
  spans: Span[];
  alerts: Alert[];
  attempts: Attempt[];
  /** The attempts that have no answer yet. */
  waiting: Attempt[];
  courses: Course[];
}

/** A recovery, or the end of a cause that never had an onset. */
export function closedAt({ onsetAt, cure, recoveryAt }: Course): number | undefined {
  return onsetAt === undefined ? cure?.t : recoveryAt;
}

/** What happened in a run, as a fold over its record. It keeps none of the telemetry but the answers to remedies. */
export class Story {
  readonly scorer: Scorer;
  readonly lanes = new Map<string, Lane>();
  /** In the order of the result's incidents. */
  readonly courses: Course[] = [];
  readonly timeline: Entry[] = [];
  entriesLeftOut = 0;
  end: EndEvent | undefined;
  /** The last moment that the record has. */
  until = 0;
  private readonly room = { ...MOST_ENTRIES };
  private newAlert: Alert | undefined;

  constructor(readonly header: RecordHeader) {
    this.scorer = new Scorer(header, (alert) => (this.newAlert = alert));
    for (const { name } of header.fleet.agents) {
      this.lanes.set(name, { agent: name, spans: [], alerts: [], attempts: [], waiting: [], courses: [] });
    }
  }

  add(event: RecordEvent): void {
    this.scorer.add(event);
    if (event.t > this.until) this.until = event.t;
    if (event.type === "end") this.end = event;
    const lane = "agent" in event ? this.lanes.get(event.agent) : undefined;
    if (this.newAlert !== undefined && "by" in event && event.type !== "cure") {
      lane?.alerts.push(this.newAlert);
      this.tell(entryForAlert(this.newAlert, event), lane);
      this.newAlert = undefined;
    }
    if (lane !== undefined) this.follow(event, lane);
    const entry = entryFor(event);
    if (entry !== undefined) this.tell(entry, lane, "incident" in event);
  }

  private follow(event: RecordEvent, lane: Lane): void {
    const { t } = event;
    if (event.type === "span") lane.spans.push({ kind: event.kind, from: event.from, to: event.to });
    if (event.type === "loss") for (const [from, to] of event.spans ?? [[event.since, t]]) lose(lane.spans, from, to);
    if (event.type === "remedy") answer(lane.waiting, event);
    if (event.type === "control" || event.type === "outside_change") {
      const attempt: Attempt = { t, action: event.action, sender: senderOf(event), paged: "paged" in event };
      if (event.type === "outside_change") attempt.answer = { t, result: "applied", message: "" };
      else lane.waiting.push(attempt);
      lane.attempts.push(attempt);
    }
    if (event.type === "planned") {
      const { entry, fault, agent, added = this.header.scenario.faults[entry] } = event;
      lane.courses.push((this.courses[event.incident] = { entry, fault, agent, options: added?.with ?? {} }));
    }
    const course = "incident" in event ? this.courses[event.incident] : undefined;
    if (course === undefined) return;
    if (event.type === "injection") course.injection = { t, detail: event.detail };
    if (event.type === "onset") course.onsetAt = t;
    if (event.type === "cure") course.cure = { t, by: event.by };
    if (event.type === "recovery") course.recoveryAt = t;
  }

  private tell(entry: Entry, lane: Lane | undefined, always = false): void {
    const troubled = lane?.courses.some((course) => course.injection !== undefined && closedAt(course) === undefined);
    const kept = always || entry.label === "end" || this.room[troubled === false ? "elsewhere" : "inIncidents"]-- > 0;
    if (kept) this.timeline.push(entry);
    else this.entriesLeftOut++;
  }
}

/** Useful time from `since` to `until` turns out to have been wasted. */
function lose(spans: Span[], since: number, until: number): void {
  for (const span of spans.splice(spans.findLastIndex(({ to }) => to <= since) + 1)) {
    const lost: Span = { kind: "wasted", from: Math.max(span.from, since), to: Math.min(span.to, until) };
    const parts =
      span.kind === "useful" && lost.to > lost.from
        ? [{ ...span, to: lost.from }, lost, { ...span, from: lost.to }]
        : [span];
    spans.push(...parts.filter(({ from, to }) => to > from));
  }
}

/** An agent works off its orders in turn, except that it may refuse the newest at once. */
function answer(waiting: Attempt[], { t, action, result, message }: RemedyEvent): void {
  const alike = waiting.filter((attempt) => attempt.action === action);
  const attempt = result === "refused" && alike.at(-1)?.t === t ? alike.at(-1) : alike[0];
  if (attempt === undefined) return;
  attempt.answer = { t, result, message };
  waiting.splice(waiting.indexOf(attempt), 1);
}
