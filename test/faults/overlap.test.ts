import { describe, expect, it } from "vitest";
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
