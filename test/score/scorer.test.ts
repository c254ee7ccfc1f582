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
