import { describe, expect, it } from "vitest";
import { QUIET_FLEET } from "../support/quiet-fleet.js";
import { inputsFor, recordRun } from "../support/runs.js";

describe.each([
  ["store-outage", "failover_store"],
  ["provider-outage", "switch_model"],
  ["stale-git", "workspace_sync"],
])("%s, with a short one inside a long one,", (fault, action) => {
  const faults = [
    { fault, agent: "all", at: "1m", lasts: "10m" },
    { fault, agent: "all", at: "3m", lasts: "1m" },
  ];
  const inputs = () => inputsFor({ duration: "12m", horizon: "1m", faults });

  it("lasts for as long as each says", async () => {
    const { of } = await recordRun(inputs(), 1);
    const { agent } = of("injection")[0]!;
    expect(of("cure", agent).map(({ t }) => t)).toEqual([240, 660]);
  });

  it(`ends for both with ${action}`, async () => {
    const { of } = await recordRun(inputs(), 1, (event, { control }) => {
      if (event.type === "injection" && event.t === 180) control(event.agent, { action });
    });
    const { agent } = of("injection")[0]!;
    expect(of("cure", agent).map(({ by }) => by)).toEqual(["watchdog", "watchdog"]);
  });
});

describe.each([
  ["ack-wait-cascade", {}],
  ["mcp-drop", { server: "all" }],
  ["mcp-drop", { server: "all", mode: "flap" }],
  ["pvc-rollout-deadlock", {}],
  ["state-drift", {}],
  ["consumer-starvation", {}],
])("%s %o, twice on one agent,", (fault, options) => {
  it.each([
    [900, 60],
    [300, 900],
  ])("lasts %i s and %i s, and leaves the consumer as it was", async (...lengths_s) => {
    const faults = lengths_s.map((s, at) => ({
      fault,
      agent: "cto",
      at: `${1 + 2 * at}m`,
      lasts: `${s}s`,
      with: options,
    }));
    // Some of these are injected only at an MCP call or an edit, which may be long in coming.
    const inputs = inputsFor({ duration: "1h", horizon: "1m", faults }, { set: QUIET_FLEET });
    const settings: unknown[] = [];
    const { of } = await recordRun(inputs, 1, ({ type }, { engine }) => {
      if (type === "planned" || type === "end") settings.push({ ...engine.broker.inboxes.settings("cto") });
    });
    const curedAt = (incident: number) => of("cure").find((cure) => cure.incident === incident)!.t;
    expect(of("injection").map(({ t, incident }) => Math.round(curedAt(incident) - t))).toEqual(lengths_s);
    expect(settings.at(-1)).toEqual(settings[0]);
  });
});

it("leaves one context-bloat's block in the context when another ends", async () => {
  const entry = { fault: "context-bloat", agent: "cto", at: "1m" };
  const { of } = await recordRun(inputsFor({ duration: "40m", faults: [entry, { ...entry, lasts: "15m" }] }), 1);
  const [{ t }] = of("cure");
  const compactions = of("step", "cto").filter((step) => step.event_type === "compaction");
  const next = compactions.findIndex((step) => step.t > t);
  expect(compactions[next]!.messages_tokens).toBeGreaterThanOrEqual(compactions[next - 1]!.messages_tokens!);
});

it("has a milder ack-wait-cascade wait for a worse one to end", async () => {
  const entry = { fault: "ack-wait-cascade", agent: "cto", lasts: "3m" };
  const faults = [
    { ...entry, at: "1m", with: { ack_wait: "10s" } },
    { ...entry, at: "2m", with: { ack_wait: "15m" } },
  ];
  const { of } = await recordRun(inputsFor({ duration: "10m", horizon: "1m", faults }), 1);
  const waits_s = of("inbox", "cto").map(({ ack_wait_s }) => ack_wait_s);
  expect(waits_s.filter((wait_s, at) => wait_s !== waits_s[at - 1])).toEqual([1800, 10, 900, 1800]);
});

it("mends a part after a fault's time is up, though a remedy ended an earlier fault on it", async () => {
  const entry = { fault: "ack-wait-cascade", agent: "cto" };
  const faults = [
    { ...entry, at: "1m" },
    { ...entry, at: "5m", lasts: "1m" },
  ];
  const inputs = inputsFor({ duration: "7m", horizon: "1m", faults });
  const { events } = await recordRun(inputs, 1, (event, { control }) => {
    if (event.type === "injection" && event.t === 60) control("cto", { action: "set_ack_wait", ack_wait: "20m" });
  });
  expect(events.findLast((event) => event.type === "inbox" && event.agent === "cto")).toMatchObject({
    ack_wait_s: 1200,
  });
});

it("gives back only the ack wait when ack-wait-cascade ends, and not a consumer setting that has changed since", async () => {
  const faults = [{ fault: "ack-wait-cascade", agent: "cto", at: "1m", lasts: "2m" }];
  const inputs = inputsFor({ duration: "4m", horizon: "1m", faults });
  let settings;
  await recordRun(inputs, 1, (event, { control, engine }) => {
    if (event.type === "injection") control("cto", { action: "set_max_ack_pending", max_ack_pending: 7 });
    if (event.type === "end") settings = engine.broker.inboxes.settings("cto");
  });
  expect(settings).toMatchObject({ ack_wait_s: inputs.fleet.inbox.ack_wait, max_ack_pending: 7 });
});
