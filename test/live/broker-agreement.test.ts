import { afterAll, beforeAll, expect, it } from "vitest";
import { describeWithNats, startTestServer } from "../support/nats.js";
import { cascade, checkRandomCalls } from "./broker-agreement.js";
import { embeddedRig, natsRig } from "../support/broker-rig.js";

describeWithNats("the model and nats-server", () => {
  let server: Awaited<ReturnType<typeof startTestServer>>;
  beforeAll(async () => void (server = await startTestServer()));
  afterAll(() => server.stop());

  it("give the same answers to random calls", () => checkRandomCalls(server.url, 25, 1));

  it("give the same answers when outages replace the process", () => checkRandomCalls("local", 8, 1));

  it("go through the same ack-wait cascade under a held clock", async ({ onTestFinished }) => {
    const steps_s = [11.3, 71.9, 104.2, 8.1, 47.7];
    const real = await natsRig({ nats: server.url }, {}, 1);
    onTestFinished(real.broker.close);
    const modelled = await cascade(embeddedRig(), steps_s, 3600);
    expect(modelled.exhausted).not.toEqual([]);
    expect(await cascade(real, steps_s, 3600)).toEqual(modelled);
  });
});
