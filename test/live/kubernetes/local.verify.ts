import { setTimeout as sleep } from "node:timers/promises";
import { afterEach, expect, it } from "vitest";
import { describeWithKubernetes } from "../../support/kubernetes.js";
import { connect, useOwnFolders } from "./live.js";

const folders = useOwnFolders();
const pidOf = (program: string) => folders.notes().find(({ name }) => name === program)?.pid;

/** The program is frozen as soon as it is there, so the start cannot finish. */
async function startWithout(program: string) {
  const failure = connect(["cto"], { cluster: "local" }).catch((error) => error);
  await expect.poll(() => pidOf(program), { interval: 5 }).toBeDefined();
  process.kill(pidOf(program), "SIGSTOP");
  return { failure };
}

describeWithKubernetes("a local control plane whose start is held up", () => {
  afterEach(() => expect(folders.left()).toEqual([]));

  it.each(["kube-apiserver", "kube-controller-manager"])("names a %s that hangs", async (program) => {
    const { failure } = await startWithout(program);
    expect(await failure).toMatchObject({
      name: "RunError",
      message: expect.stringContaining(`did not start within 60 s: its ${program} is not ready.`),
    });
  });

  it("does not wait for an apiserver that was asked to stop, which lingers while a watch is open", async () => {
    const { failure } = await startWithout("kube-controller-manager");
    // Time for the scheduler and the kubelet stand-in to open their watches.
    await sleep(5000);
    process.kill(pidOf("kube-apiserver"), "SIGINT");
    expect(await failure).toMatchObject({
      name: "RunError",
      message: expect.stringMatching(/apiserver (at \S+ does not answer|has stopped)/),
    });
  });
});
