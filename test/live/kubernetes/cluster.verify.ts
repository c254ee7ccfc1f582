import { expect, it, onTestFinished, vi } from "vitest";
import { RunError } from "../../../src/protocol/errors.js";
import { describeWithKubernetes } from "../../support/kubernetes.js";
import { expectSameAsModel } from "./against-model.js";
import { connect, useOwnFolders } from "./live.js";

const folders = useOwnFolders();

describeWithKubernetes("the cluster port on a local control plane", () => {
  it("comes to rest where the model does, after each of 210 drawn commands", async () => {
    const agents = Array.from({ length: 7 }, (_, index) => `worker-${index}`);
    const live = await connect(agents, { cluster: "local" });
    onTestFinished(live.cluster.close);
    await expectSameAsModel(live, agents, 30);
  });

  it("fails the run when the apiserver hangs without closing a connection, and leaves nothing", async () => {
    vi.stubEnv("FLEET_CHAOS_POD_DELAY_S", "0");
    const { cluster, until } = await connect(["cto"], { cluster: "local" });
    process.kill(folders.notes().find(({ name }) => name === "kube-apiserver").pid, "SIGSTOP");
    const failure = await until(() => false).catch((error) => error);
    await cluster.close();
    expect(failure).toBeInstanceOf(RunError);
    expect(failure.message).toContain("does not answer (timed out)");
    expect(folders.left()).toEqual([]);
  });
});
