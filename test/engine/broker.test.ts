import { afterAll, beforeAll, describe } from "vitest";
import { describeWithNats, startTestServer } from "../support/nats.js";
import { brokerContract, outageContract } from "./broker-contract.js";
import { embeddedRig, natsRig } from "./broker-rig.js";

describe("the embedded broker", () => brokerContract(embeddedRig));

describeWithNats("nats-server", () => {
  let server: Awaited<ReturnType<typeof startTestServer>>;
  beforeAll(async () => void (server = await startTestServer()));
  afterAll(() => server.stop());

  describe("under a held clock", () => brokerContract((settings) => natsRig({ nats: server.url }, settings)));

  // Here the server's own timers decide, and a machine that stalls for a third of a second misses a deadline.
  describe("at speed", { retry: 2 }, () =>
    brokerContract(async (settings) => {
      const rig = await natsRig({ nats: server.url }, settings, 30);
      rig.start();
      return rig;
    }),
  );

  describe("that is ours to stop", () => {
    describe("under a held clock", () => outageContract((settings) => natsRig({ nats: "local" }, settings)));

    describe("at speed", { retry: 2 }, () =>
      outageContract(async (settings) => {
        const rig = await natsRig({ nats: "local" }, settings, 30);
        rig.start();
        return rig;
      }),
    );
  });
});
