import { expect, it } from "vitest";
import { isolate, startRig } from "./support.js";

it.runIf(process.env.FLEET_CHAOS_TEST_CONTAINERS === "1")(
  "runs on a nats-server in a container (needs Docker, and FLEET_CHAOS_TEST_CONTAINERS=1)",
  async () => {
    isolate();
    const rig = await startRig({ nats: "docker" });
    expect(rig.broker.subjectRoot).toBe("genbrain.agents");
    expect(rig.broker.description).not.toContain("@");
    await rig.take();
    rig.pull();
    await rig.pass(31);
    expect(rig.copies()).toEqual(["1#1", "1#2"]);
    await rig.close();
    await expect(startRig({ nats: rig.broker.url })).rejects.toThrow(/Cannot connect/);
  },
);
