// The server's timers run for the whole of each ack wait here, so a stall of a third of a second misses a deadline.
import { afterAll, beforeAll, describe } from "vitest";
import { describeWithNats, startTestServer } from "../support/nats.js";
import { brokerContract, outageContract } from "../support/broker-contract.js";
import { natsRig, type Settings } from "../support/broker-rig.js";

async function fastRig(nats: string, settings: Settings) {
  const rig = await natsRig({ nats }, settings, 30);
  rig.start();
  return rig;
}

describeWithNats("nats-server at speed 30", () => {
  let server: Awaited<ReturnType<typeof startTestServer>>;
  beforeAll(async () => void (server = await startTestServer()));
  afterAll(() => server.stop());

  describe("that is someone else's", () => brokerContract((settings) => fastRig(server.url, settings)));
  describe("that is ours to stop", () => outageContract((settings) => fastRig("local", settings)));
});
