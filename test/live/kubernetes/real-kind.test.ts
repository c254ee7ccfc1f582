import { execFileSync } from "node:child_process";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { clusterContract, CONTRACT_AGENTS } from "../../support/cluster-contract.js";
import { connect, type Live, useOwnFolders } from "./live.js";

/** The first cluster downloads the node image. */
const CREATE_TIMEOUT_MS = 20 * 60_000;
const folders = useOwnFolders();

describe.runIf(process.env.FLEET_CHAOS_TEST_CONTAINERS === "1")(
  "the cluster port on kind (needs kind, Docker and FLEET_CHAOS_TEST_CONTAINERS=1)",
  () => {
    const unused = Array.from({ length: CONTRACT_AGENTS }, (_, index) => `worker-${index}`);
    const clusters = () => execFileSync("kind", ["get", "clusters"], { encoding: "utf8" });
    let before: string;
    let live: Live;

    beforeAll(async () => {
      before = clusters();
      live = await connect([...unused], { cluster: "kind" });
    }, CREATE_TIMEOUT_MS);
    afterAll(() => live?.cluster.close());

    clusterContract(() => ({ cluster: live.cluster, agent: unused.pop()!, rest: live.rest, until: live.until }));

    it("deletes the cluster that it created", async () => {
      expect(clusters()).not.toBe(before);
      await live.cluster.close();
      expect(clusters()).toBe(before);
      expect(folders.left()).toEqual([]);
    });
  },
);
