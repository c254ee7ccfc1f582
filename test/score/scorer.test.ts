import { describe, expect, it } from "vitest";
import type { RecordEvent } from "../../src/protocol/record.js";
import { Scorer } from "../../src/score/scorer.js";
import { inputsFor } from "../support/runs.js";

/** Scores a record of one agent, `cto`, whose events are given in any order. */
function score(events: object[], scenario: object = {}, end = { t: 3600, status: "complete" }) {
  const inputs = inputsFor({ fleet: { agents: ["cto"] }, ...scenario });
  const engine = { broker: "embedded", cluster: "embedded", speed: null } as const;
  const scorer = new Scorer({ kind: "record", version: 1, simulator: "0", seed: 1, engine, ...inputs });
  const all = [
    ...events.map((event) => ({ agent: "cto", ...event })),
    { type: "end", lag_s: 0, ...end },
  ] as RecordEvent[];
  for (const event of all.toSorted((a, b) => a.t - b.t)) scorer.add(event);
  return scorer.result();
}

function incident(times: Record<string, number>, fault = "mcp-drop", number = 0) {
  const about = { incident: number, fault, entry: number, by: "watchdog" };
  return Object.entries({ planned: 0, ...times }).map(([type, t]) => ({ type, t, ...about }));
}

const alarm = (t: number, diagnosis = "mcp-drop") => ({ type: "alarm", t, diagnosis, reason: "", by: "watchdog" });
const holding = (from: number, to: number, diagnosis?: string) =>
  Array.from({ length: (to - from) / 10 + 1 }, (_, tick) => alarm(from + tick * 10, diagnosis));
const control = (t: number, more = {}) => ({
  type: "control",
  t,
  action: "restart",
  reason: "",
  by: "watchdog",
  ...more,
});
const recovered = incident({ injection: 600, onset: 612, cure: 650, recovery: 667 });
const open = incident({ injection: 600, onset: 612 });

describe("two incidents of one fault on one agent", () => {
  const second = incident({ injection: 630, onset: 635, cure: 690, recovery: 700 }, "mcp-drop", 1);
  const detections = (alarms: object[]) =>
    score([...recovered, ...second, ...alarms]).incidents.map(({ detect_s }) => detect_s);

  it("are both detected by an alert that still rings", () => {
    expect(detections(holding(620, 680))).toEqual([8, 0]);
    expect(detections([alarm(640)])).toEqual([28, 5]);
  });

  it("are not detected by one that has stopped, or that was false", () => {
    expect(detections([alarm(620)])).toEqual([8, null]);
    expect(detections(holding(500, 680))).toEqual([null, null]);
  });
});

describe("the time that a healthy agent loses", () => {
  const span = (kind: string, from: number, to: number) => ({ type: "span", t: to, kind, from, to, tokens: 0 });
  const scale = (t: number, ready: number) => [
    { type: "outside_change", t, action: "change_deployment", by: "human" },
    { type: "rollout", t: t + 1, ready },
  ];
  const scaledToZero = [...scale(100, 0), ...scale(700, 1)];
  const lost = (events: object[]) => score(events).lost_time;
  const cause = { agent: "cto", t: 100, action: "change_deployment", by: "human" };

  it("goes to the change that stopped it and not to the repair, with the work that it must do again", () => {
    const loss = { type: "loss", t: 101, since: 60, tokens: 0, reason: "the process ended" };
    const spans = [span("useful", 0, 100), span("wasted", 100, 750), span("useful", 750, 900)];
    expect(lost([...scaledToZero, ...spans, loss, span("wasted", 900, 990)])).toEqual([{ ...cause, lost_s: 690 }]);
  });

  it("counts while it has no pod, even if it had no task or is never started again", () => {
    expect(lost([...scaledToZero, span("idle", 0, 3600)])).toEqual([{ ...cause, lost_s: 600 }]);
    expect(lost([...scale(100, 0), span("idle", 0, 3600)])).toEqual([{ ...cause, lost_s: 3499 }]);
  });

  it("names the person, and is nothing for a remedy that does not hold the agent up", () => {
    const sent = [
      control(100, { action: "context_reset", by: "human", name: "Ada" }),
      { type: "remedy", t: 105, action: "context_reset", result: "applied" },
    ];
    const reset = [span("useful", 0, 102), span("wasted", 102, 130), span("useful", 130, 200)];
    expect(lost([...sent, ...reset])).toEqual([{ ...cause, action: "context_reset", name: "Ada", lost_s: 28 }]);
    expect(lost([...sent, span("useful", 0, 110), span("wasted", 110, 200)])).toEqual([]);
  });

  it("leaves out what belongs to an incident", () => {
    expect(lost([...open, ...scale(700, 0), span("wasted", 600, 3600)])).toEqual([]);
    expect(lost([...open, ...scale(100, 0), span("wasted", 100, 3600)])).toEqual([{ ...cause, lost_s: 500 }]);
  });
});

describe("the source of an alarm", () => {
  const from = (source: string, t: number, diagnosis?: string) => ({ ...alarm(t, diagnosis), source });

  it("has a part in an incident even if another began the alert, but not once the incident is over", () => {
    const [scored] = score([...recovered, from("first", 620), from("second", 640), from("late", 680)]).incidents;
    expect(scored!.detect_s_by_source).toEqual({ first: 8, second: 28 });
  });

  it("is charged with the false alert that it began, and with each further remedy under it", () => {
    const noisy = [from("noisy", 500), from("joins", 510), control(510), control(520)];
    const result = score([from("constructor", 100), ...noisy, control(900, { by: "human" })]);
    expect(Object.entries(result.false_alarms_by_source).join(" ")).toBe("noisy,2 constructor,1 human,1");
    expect(result.false_alarms).toBe(4);
  });
});

describe("an incident", () => {
  it("times the last remedy before the cure, or the page that brought the person who cured it", () => {
    const remedy_s = (by: string, ...sent: object[]) =>
      score([...recovered.map((event) => ({ ...event, by })), ...sent]).incidents[0]!.remedy_s;
    expect(remedy_s("watchdog", control(620), control(640), control(660))).toBe(28);
    expect(remedy_s("human", control(620, { action: "page_human" }), control(640, { by: "human" }))).toBe(8);
    expect(remedy_s("itself", control(620))).toBeNull();
  });

  it("is timed from its onset", () => {
    expect(score([...recovered, alarm(640), control(640)]).incidents).toEqual([
      {
        fault: "mcp-drop",
        agent: "cto",
        outcome: "recovered",
        injected_s: 600,
        onset_s: 612,
        detect_s: 28,
        diagnosed: true,
        diagnoses: ["mcp-drop"],
        detect_s_by_source: { watchdog: 28 },
        remedy_s: 28,
        recover_s: 55,
        recovered_by: "watchdog",
        remedies: [{ t: 640, action: "restart", by: "watchdog" }],
      },
    ]);
  });

  it("is detected in 0 s by an alert between its injection and its onset", () => {
    expect(score([...recovered, alarm(605)]).incidents[0]!.detect_s).toBe(0);
  });

  it("is not detected by an alert that was already holding, until that starts anew", () => {
    const result = score([...open, ...holding(500, 1200)]);
    expect(result).toMatchObject({ false_alarms: 1, incidents: [{ detect_s: 1100 - 612 }] });
  });

  it("stays open when only the cause is gone, or when recovery comes after the horizon", () => {
    const stillOpen = { outcome: "open", recover_s: null, recovered_by: null };
    expect(score(incident({ injection: 1, onset: 2, cure: 3 })).incidents).toMatchObject([stillOpen]);
    expect(score(incident({ injection: 1, onset: 2, cure: 3, recovery: 2703 })).incidents).toMatchObject([stillOpen]);
  });

  it.each([
    ["a wrong diagnosis before", [alarm(620, "stale-git"), alarm(630)], false],
    ["a wrong one with it", [alarm(630), alarm(630, "stale-git")], false],
    ["a wrong one after", [alarm(630), alarm(640, "stale-git")], true],
    ["unknown before", [alarm(620, "unknown"), alarm(630)], true],
    ["unknown alone", [alarm(620, "unknown")], false],
  ])("with %s has diagnosed = %j", (_, alarms, diagnosed) => {
    expect(score([...open, ...alarms]).incidents[0]!.diagnosed).toBe(diagnosed);
  });

  it("gets an alert that names it, or else the oldest does", () => {
    const both = [
      ...incident({ injection: 700, onset: 700 }),
      ...incident({ injection: 600, onset: 600 }, "stale-git", 1),
    ];
    const { incidents } = score([...both, alarm(710), alarm(720, "pod-crash")]);
    expect(incidents.map(({ diagnoses }) => diagnoses)).toEqual([["mcp-drop"], ["pod-crash"]]);
  });

  it.each([[control(640)], [{ type: "outside_change", t: 640, action: "delete_pod", by: "human" }]])(
    "is detected, but not diagnosed, by %j under no alarm",
    (event) => {
      expect(score([...open, event]).incidents).toMatchObject([
        { detect_s: 28, diagnosed: false, diagnoses: ["unknown"] },
      ]);
    },
  );
});

describe("false alarms", () => {
  it.each([
    ["alarms less than 2 minutes apart", [alarm(100), alarm(219), alarm(338)], 1],
    ["alarms 2 minutes apart", [alarm(100), alarm(220)], 2],
    ["two diagnoses", [alarm(100), alarm(100, "stale-git")], 2],
    ["an alarm that holds for 25 minutes", holding(0, 1500), 3],
    ["an alert with one remedy", [alarm(100), control(100)], 1],
    ["an alert with three remedies", [...holding(100, 300), control(100), control(200), control(300)], 3],
    ["remedies under no alarm", [control(100), control(160), control(400)], 3],
    ["what a paged person does", [control(100, { by: "human", paged: true })], 0],
    ["an alert 2 minutes after a recovery", [...recovered, alarm(787), control(790), control(800)], 0],
    ["an alert later than that", [...recovered, alarm(790)], 1],
    ["an alert long after a cause that had no effect", [...incident({ injection: 1, cure: 2 }), alarm(790)], 1],
  ])("count %s", (_, events, count) => {
    expect(score(events).false_alarms).toBe(count);
  });

  it("are set against the time outside all incidents", () => {
    const overlapping = incident({ injection: 650, onset: 650, cure: 690, recovery: 700 }, "stale-git", 1);
    expect(score([...recovered, ...overlapping]).healthy_agent_s).toBe(3500);
  });
});

describe("useful work", () => {
  const span = (kind: string, from: number, to: number, tokens = 0) => ({
    type: "span",
    t: to,
    kind,
    from,
    to,
    tokens,
  });

  it("is the share of the duration whose results were kept", () => {
    const loss = { type: "loss", t: 2000, since: 1100, tokens: 70 };
    const spans = [
      span("useful", 0, 1200),
      span("wasted", 1200, 1500, 30),
      span("useful", 1500, 2000),
      span("idle", 2000, 2900),
    ];
    const result = score(
      [...spans, loss, span("useful", 2900, 4000), span("wasted", 4000, 5000, 999)],
      {},
      { t: 5000, status: "complete" },
    );
    expect(result).toMatchObject({ useful_work: 0.5, wasted_tokens: 100 });
  });

  it("loses the same work only once", () => {
    const losses = [1000, 1001].map((t) => ({ type: "loss", t, since: 100, tokens: 0 }));
    expect(score([span("useful", 0, 1000), ...losses]).useful_work).toBeCloseTo(100 / 3600, 4);
  });
});

describe("the verdict", () => {
  const expecting = {
    faults: [{ fault: "mcp-drop" }],
    expect: { detect_within: "30s", recover_within: "1m", false_alarms: 0 },
  };

  it.each([
    ["pass", [...recovered, alarm(640)], []],
    ["pass", incident({ injection: 600 }), []],
    ["fail", [...recovered, alarm(650)], ["mcp-drop on cto was detected after 38s; expected within 30s."]],
    ["fail", [...open, alarm(620)], ["mcp-drop on cto was not recovered; expected within 1m."]],
    ["inconclusive", incident({}), ["mcp-drop on cto was never injected: its opportunity did not come."]],
    ["fail", [...incident({}), alarm(10)], [expect.any(String), "There was 1 false alarm, and at most 0 may be."]],
  ])("is %s (case %#)", (verdict, events, unmet) => {
    expect(score(events, expecting)).toMatchObject({ verdict, unmet });
  });

  it("takes a fault's own expectation over the scenario's", () => {
    const lenient = { ...expecting, faults: [{ fault: "mcp-drop", expect: { detect_within: "5m" } }] };
    expect(score([...recovered, alarm(650)], lenient).verdict).toBe("pass");
  });

  it("is not given for a run that was cut short", () => {
    expect(() => score([], {}, { t: 100, status: "interrupted" })).toThrow(/did not finish/);
  });
});

it("excuses an alert that names a gap in telemetry, until 2 minutes after the gap", () => {
  const gap = [500, 900].map((t) => ({ type: "interference", t, entry: 1, fault: "telemetry-gap", active: t === 500 }));
  const falseAlarms = (t: number, diagnosis = "telemetry-gap") => score([...gap, alarm(t, diagnosis)]).false_alarms;
  expect([490, 510, 1020, 1030].map((t) => falseAlarms(t))).toEqual([1, 0, 0, 1]);
  expect(falseAlarms(510, "pod-crash")).toBe(1);
  const { incidents } = score([...gap, ...recovered, alarm(620, "telemetry-gap"), alarm(640)]);
  expect(incidents).toMatchObject([{ diagnosed: true, diagnoses: ["mcp-drop"], detect_s: 28 }]);
});
