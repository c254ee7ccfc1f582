// What a monitor saw around an incident. It takes a second reading, since only the first tells where to look.
import { faults } from "../../../faults/index.js";
import { TICK_S } from "../../../protocol/alarm.js";
import type { RecordEvent } from "../../../protocol/record.js";
import { type LogEvent, type StepEvent, type Telemetry, telemetrySchemas } from "../../../protocol/telemetry.js";
import { signals } from "../../../watchdog/signals/catalogue/index.js";
import { BLOCKED_CALL } from "../../../watchdog/signals/error-kinds.js";
import { FleetView } from "../../../watchdog/signals/fleet-view.js";
import { AgentView } from "../../../watchdog/signals/agent-view.js";
import type { Reader } from "../../../storage/record-reader.js";
import { closedAt, type Course, type Story } from "./run-history.js";

const STEPS_SHOWN = { before: 5, after: 10 };
const MARGIN_S = { least: 120, most: 900 };
const MOST_POINTS = 300;
const MOST_SIGNALS = 3;
const SIGNS_OF_WORK = ["token_rate.tokens_per_minute", "task.progress_percent"];

export interface Series {
  signal: string;
  /** An alert gave it as a reason. */
  cited: boolean;
  /** Null while the signal was absent. */
  points: { t: number; value: number | null }[];
}

/** A time in which the watchdog did not get an agent's telemetry as it was sent. */
export interface Gap {
  entry: number;
  agent: string;
  detail: string;
  from: number;
  /** Absent if it never ended. */
  to?: number;
}

export interface Evidence {
  course: Course;
  /** The onset, or the injection where there was none. */
  at: number;
  from: number;
  to: number;
  series: Series[];
  before: (StepEvent | LogEvent)[];
  after: (StepEvent | LogEvent)[];
  gaps: Gap[];
  /** The first call that a defence blocked while the cause was in place. */
  blocked?: { t: number; tool: string };
}

/** The first few signals that moved, or failing that, that were there at all. */
export function signalsThatMattered({ series }: Evidence): Series[] {
  const levels = ({ points }: Series): number => Math.min(2, new Set(points.flatMap(({ value }) => value ?? [])).size);
  const present = series.filter((one) => levels(one) > 0);
  return present.sort((one, other) => levels(other) - levels(one)).slice(0, MOST_SIGNALS);
}

export class EvidenceReader implements Reader {
  readonly found: Evidence[];
  done = false;
  private readonly views: Map<string, AgentView>;
  /** Those whose `at` the reading has passed. Steps at that very time stand on either side of it. */
  private readonly begun = new Set<Course>();
  /** The record holds what was sent during a broker's outage, and no monitor saw that. */
  private readonly outages = new Set<number>();
  private openGaps: Gap[] = [];
  private nextTick = 0;

  constructor(
    private readonly story: Story,
    courses: readonly Course[],
  ) {
    const fleet = new FleetView();
    this.found = courses.map((course) => whereToLook(story, course));
    this.views = new Map([...story.lanes.keys()].map((agent) => [agent, new AgentView(fleet)]));
  }

  add(event: RecordEvent): void {
    for (; !this.done && this.nextTick < event.t; this.nextTick += TICK_S) this.sample(this.nextTick);
    if (event.type === "injection" || event.type === "onset") {
      const course = this.story.courses[event.incident];
      if (course && (event.type === "onset" || course.onsetAt === undefined)) this.begun.add(course);
    }
    if (event.type === "injection" && event.fault === "broker-outage") this.outages.add(event.incident);
    if (event.type === "cure") this.outages.delete(event.incident);
    if (event.type === "interference") this.followGap(event);
    if (event.type === "log") this.noteBlocked(event);
    if (!Object.hasOwn(telemetrySchemas, event.type)) return;
    const telemetry = event as Telemetry;
    if (this.outages.size === 0) this.views.get(telemetry.agent)?.observe(telemetry);
    if (telemetry.type !== "step" && telemetry.type !== "log") return;
    for (const { course, to, before, after } of this.found) {
      if (course.agent !== telemetry.agent || telemetry.t > to) continue;
      const begun = this.begun.has(course);
      if (begun && after.length < STEPS_SHOWN.after) after.push(telemetry);
      if (!begun && before.push(telemetry) > STEPS_SHOWN.before) before.shift();
    }
  }

  private followGap({ entry, agent, detail, active, t }: Extract<RecordEvent, { type: "interference" }>): void {
    if (active) return void this.openGaps.push({ entry, agent, detail, from: t });
    const ended = this.openGaps.find((gap) => gap.entry === entry && gap.agent === agent);
    if (ended) ended.to = t;
    this.openGaps = this.openGaps.filter((gap) => gap !== ended);
  }

  private noteBlocked({ agent, message, t }: LogEvent): void {
    const [, tool] = BLOCKED_CALL.exec(message) ?? [];
    if (tool === undefined) return;
    for (const evidence of this.found) {
      const { course } = evidence;
      if (course.agent === agent && this.begun.has(course) && t <= (course.cure?.t ?? Infinity))
        evidence.blocked ??= { t, tool };
    }
  }

  /** At each tick, as the rules see them. Where ticks must share a point, it is the highest, so that no spike is lost. */
  private sample(t: number): void {
    this.done = this.openGaps.length === 0 && this.found.every(({ to }) => t > to);
    for (const { course, from, to, series, gaps } of this.found) {
      const view = this.views.get(course.agent);
      if (t < from || t > to || view === undefined) continue;
      for (const gap of this.openGaps) {
        const hides = gap.agent === course.agent || gap.detail === "watchdog-down";
        if (hides && !gaps.includes(gap)) gaps.push(gap);
      }
      for (const { signal, points } of series) {
        const reading = signals[signal]?.read(view, t);
        const value = reading === undefined ? null : Number(reading);
        const last = points.at(-1);
        if (last === undefined || t - last.t >= (to - from) / MOST_POINTS) points.push({ t, value });
        else if (value !== null) last.value = Math.max(value, last.value ?? value);
      }
    }
  }
}

function whereToLook({ lanes, until, header }: Story, course: Course): Evidence {
  const injectedAt = course.injection?.t ?? 0;
  const at = course.onsetAt ?? injectedAt;
  const end = Math.min(closedAt(course) ?? until, at + header.scenario.horizon);
  const margin_s = Math.min(MARGIN_S.most, Math.max(MARGIN_S.least, (end - at) / 3));
  const alerts = lanes.get(course.agent)?.alerts.filter(({ t }) => t >= injectedAt && t <= end) ?? [];
  const named = new Set(alerts.flatMap(({ reason }) => reason.split(/, | = /)));
  const cited = [...named].filter((name) => Object.hasOwn(signals, name) && signals[name]?.type !== "string");
  const symptoms = faults[course.fault]?.symptoms ?? [];
  const names = new Set([
    ...cited.slice(0, 1),
    ...symptoms,
    ...cited,
    ...(course.onsetAt === undefined ? [] : SIGNS_OF_WORK),
  ]);
  return {
    course,
    at,
    from: Math.max(0, Math.min(at, alerts[0]?.t ?? at) - margin_s),
    to: Math.min(until, end + margin_s),
    series: [...names].map((signal) => ({ signal, cited: cited.includes(signal), points: [] })),
    before: [],
    after: [],
    gaps: [],
  };
}
