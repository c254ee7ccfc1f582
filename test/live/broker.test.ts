import { afterAll, beforeAll, describe } from "vitest";
import { describeWithNats, startTestServer } from "../support/nats.js";
import { brokerContract, outageContract } from "../support/broker-contract.js";
import { embeddedRig, natsRig, type Settings } from "../support/broker-rig.js";

/** The server's own timers decide, and at speed 1 no stall is as long as the contract's margins. */
async function skippingRig(nats: string, settings: Settings) {
  const rig = await natsRig({ nats }, settings, 1);
  rig.start({ skipping: true });
  return rig;
}

describe("the embedded broker", () => brokerContract(embeddedRig));

describeWithNats("nats-server", () => {
  let server: Awaited<ReturnType<typeof startTestServer>>;
  beforeAll(async () => void (server = await startTestServer()));
  afterAll(() => server.stop());

  describe("under a held clock", () => brokerContract((settings) => natsRig({ nats: server.url }, settings)));

  describe("at speed", () => brokerContract((settings) => skippingRig(server.url, settings)));

  describe("that is ours to stop", () => {
    describe("under a held clock", () => outageContract((settings) => natsRig({ nats: "local" }, settings)));

    describe("at speed", () => outageContract((settings) => skippingRig("local", settings)));
  });
});
