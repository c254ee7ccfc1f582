import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { AppsV1Api, AuthorizationV1Api, CoreV1Api, StorageV1Api } from "@kubernetes/client-node";
import { afterAll, beforeAll, describe, expect, it, onTestFinished, vi } from "vitest";
import { parse } from "yaml";
import { KubernetesApi, readKubeconfig } from "../../../src/live/kubernetes/api.js";
import { removeLeftover } from "../../../src/live/kubernetes/leftovers.js";
import { PACKAGE_ROOT } from "../../../src/package.js";
import { InputError, RunError } from "../../../src/protocol/errors.js";
import { describeWithKubernetes, kubectl, startTestCluster, type TestCluster } from "../../support/kubernetes.js";
import { DONE, OOM_KILLED, shapeOf, STUCK } from "../../support/cluster-contract.js";
import { connect, useOwnFolders } from "./live.js";
import { copyKubeconfig, startProxy } from "./proxy.js";

const manual = readFileSync(join(PACKAGE_ROOT, "docs", "engines.md"), "utf8");
/** The ClusterRole that users are told to grant. */
const RULES: { resources: string[] }[] = parse(/```yaml([^`]+)```/.exec(manual)![1]!).rules;
const DEFAULT_CLASS = "storageclass.kubernetes.io/is-default-class";
const WAIT = { timeout: 60_000, interval: 100 };
const folders = useOwnFolders();

/** The cluster's owner. Not the run's client, whose requests have a deadline that a busy machine can reach. */
function ownerOf(kubeconfig: string) {
  const config = readKubeconfig(kubeconfig);
  return {
    config,
    core: config.makeApiClient(CoreV1Api),
    apps: config.makeApiClient(AppsV1Api),
    storage: config.makeApiClient(StorageV1Api),
    authorization: config.makeApiClient(AuthorizationV1Api),
  };
}

describe("a kubeconfig that cannot be used", () => {
  it.each([
    ["an empty file", "", /no current context/],
    ["one without a current context", "clusters: [{name: a, cluster: {server: 'https://127.0.0.1:1'}}]", /use-context/],
    ["broken YAML", "users: [{user: {token: secret-token\n  oops: [", /Cannot read the kubeconfig .*config: /],
    ["a missing file", undefined, /Cannot read the kubeconfig .*ENOENT/],
  ])("is bad input, and is not quoted: %s", async (name, text, message) => {
    const kubeconfig = join(folders.root, `${name}.config`);
    if (text !== undefined) writeFileSync(kubeconfig, text);
    const error = await connect(["cto"], { cluster: "external", kubeconfig }).catch((error) => error);
    expect(error).toBeInstanceOf(InputError);
    expect(error.message).toMatch(message);
    expect(error.message).not.toContain("secret-token");
  });
});

describeWithKubernetes("someone's cluster", () => {
  let theirs: TestCluster;
  let api: ReturnType<typeof ownerOf>;
  const admin = (...args: string[]) => kubectl(theirs.kubeconfig, ...args);
  const namespaces = async () => (await api.core.listNamespace()).items.map(({ metadata }) => metadata!.name!);
  const volumesOf = async (namespace: string) =>
    (await api.core.listPersistentVolume()).items.filter(({ spec }) => spec!.claimRef!.namespace === namespace);
  const noteOf = (namespace: string) => folders.notes().find((note) => note.namespace === namespace);
  const external = (kubeconfig = theirs.kubeconfig) => ({ cluster: "external", kubeconfig }) as const;

  async function create(...items: object[]) {
    const path = join(folders.root, `${crypto.randomUUID()}.json`);
    writeFileSync(path, JSON.stringify({ apiVersion: "v1", kind: "List", items }));
    await admin("create", "-f", path);
  }
  async function userWith(name: string, rules: object[]) {
    const rbac = { apiVersion: "rbac.authorization.k8s.io/v1", metadata: { name } };
    const subjects = [{ kind: "ServiceAccount", name, namespace: "default" }];
    await create(
      { apiVersion: "v1", kind: "ServiceAccount", metadata: { name } },
      { ...rbac, kind: "ClusterRole", rules },
      {
        ...rbac,
        kind: "ClusterRoleBinding",
        subjects,
        roleRef: { apiGroup: "rbac.authorization.k8s.io", kind: "ClusterRole", name },
      },
    );
    // The apiserver learns of a new role and its binding a moment after it has stored them.
    const spec = {
      user: `system:serviceaccount:default:${name}`,
      resourceAttributes: { verb: "create", resource: "namespaces" },
    };
    const review = () => api.authorization.createSubjectAccessReview({ body: { spec } });
    await vi.waitUntil(async () => (await review()).status!.allowed, WAIT);
    return copyKubeconfig(theirs.kubeconfig, name, { token: (await admin("create", "token", name)).trim() });
  }
  /** Starts a run, and gives its namespace as soon as that is chosen. */
  async function starting(options: object) {
    const lines: string[] = [];
    const outcome = connect(["cto"], { ...external(), onProgress: (line) => lines.push(line), ...options }).catch(
      (e) => e,
    );
    await expect.poll(() => lines.join("\n"), WAIT).toContain("in namespace");
    return { outcome, lines, namespace: lines.at(-1)!.split(" ").at(-1)! };
  }

  beforeAll(async () => {
    theirs = await startTestCluster();
    api = ownerOf(theirs.kubeconfig);
  });
  afterAll(() => theirs?.stop());

  it("has missing rights named before anything is created", async () => {
    const rules = RULES.filter(({ resources }) => !["pods/eviction", "replicasets"].includes(resources[0]!));
    const kubeconfig = await userWith("visitor", rules);
    const before = await namespaces();
    await expect(connect(["cto"], external(kubeconfig))).rejects.toThrow(
      /may not: create pods\/eviction, list replicasets\. .*Nothing was created/,
    );
    expect(await namespaces()).toEqual(before);
  });

  it("keeps its pods' status, over which the run lays a container's exit", async () => {
    const { cluster, until } = await connect(["cto"], external());
    onTestFinished(() => cluster.close());
    cluster.exitContainer("cto", OOM_KILLED);
    await until(() => cluster.state("cto").pods[0]!.reason === "OOMKilled");
    await until(() => cluster.state("cto").pods[0]!.ready);
    expect(cluster.state("cto").pods).toMatchObject([{ restarts: 1, lastExit: OOM_KILLED }]);
    const { items } = await api.core.listNamespacedPod({ namespace: cluster.namespace });
    expect(items[0]!.status!.containerStatuses).toMatchObject([{ ready: true, restartCount: 0 }]);
  });

  it("says so when it refuses the credentials", async () => {
    const kubeconfig = copyKubeconfig(theirs.kubeconfig, "expired", { token: "expired" });
    await expect(connect(["cto"], external(kubeconfig))).rejects.toThrow(
      /refused: the kubeconfig.s credentials are wrong/,
    );
  });

  it("can be watched for a kind of object that has not changed lately", async () => {
    const life = new AbortController();
    onTestFinished(() => life.abort());
    await api.core.createNamespacedConfigMap({ namespace: "default", body: { metadata: { name: "later-write" } } });
    const first = await new Promise((resolve) =>
      new KubernetesApi(api.config, life.signal).watch(
        "/api/v1/nodes",
        ({ metadata }) => resolve(metadata!.name),
        () => resolve("dropped"),
      ),
    );
    expect(first).toBe("local");
  });

  it("is not taken for dead because this process stalled between two failures", async () => {
    const ticking = performance.now.bind(performance);
    let failures = 0;
    const now = vi.spyOn(performance, "now").mockImplementation(() => ticking() + (failures < 2 ? 0 : 4000));
    onTestFinished(() => now.mockRestore());
    const request = () => (++failures > 2 ? Promise.resolve("answer") : Promise.reject(new Error("ECONNRESET")));
    expect(await new KubernetesApi(api.config, new AbortController().signal).call("ask", request)).toBe("answer");
  });

  it("is never found through KUBECONFIG", async () => {
    vi.stubEnv("KUBECONFIG", theirs.kubeconfig);
    onTestFinished(() => void vi.stubEnv("KUBECONFIG", undefined));
    await expect(connect(["cto"], { cluster: "external" })).rejects.toThrow("--kubeconfig FILE");
  });

  // Kubernetes takes over 5 s to remove a namespace, so these run side by side.
  describe.concurrent("with runs side by side", () => {
    it("needs only the listed rights, keeps to a labelled namespace, and leaves nothing", async ({ expect }) => {
      const kubeconfig = await userWith("runner", RULES);
      await admin("create", "namespace", "agents");
      await admin("-n", "agents", "create", "deployment", "cto-agent", "--image=theirs");
      await admin("-n", "agents", "rollout", "status", "deployment/cto-agent");
      const theirFleet = () => admin("-n", "agents", "get", "deployments,pods", "-o", "json");
      const before = await theirFleet();

      const { cluster, rest } = await connect(["cto"], external(kubeconfig));
      const { metadata } = await api.core.readNamespace({ name: cluster.namespace });
      expect(cluster.namespace).toBe(`fleet-chaos-${metadata!.labels!["fleet-chaos/run"]}`);
      expect(await volumesOf(cluster.namespace)).toHaveLength(1);
      for (const command of ["deletePod", "evictPod", "rollOut"] as const) {
        cluster[command]("cto");
        await rest();
      }
      expect(shapeOf(cluster.state("cto"))).toEqual(STUCK);

      await cluster.close();
      expect(await namespaces()).not.toContain(cluster.namespace);
      await expect.poll(() => volumesOf(cluster.namespace), WAIT).toEqual([]);
      expect(noteOf(cluster.namespace)).toBeUndefined();
      expect(await theirFleet()).toBe(before);
    });

    it("leaves nothing when it is interrupted while its pods start", async ({ expect }) => {
      const interrupt = new AbortController();
      const lines: string[] = [];
      const agents = Array.from({ length: 50 }, (_, index) => `worker-${index}`);
      const options = { ...external(), signal: interrupt.signal, onProgress: (line: string) => lines.push(line) };
      const outcome = connect(agents, options).catch((error) => error);
      const namespace = () => lines[0]?.split(" ").at(-1) ?? "";
      await expect.poll(() => volumesOf(namespace()), WAIT).not.toEqual([]);
      interrupt.abort(new Error("interrupted"));
      expect(await outcome).toMatchObject({ message: "interrupted" });
      expect(await namespaces()).not.toContain(namespace());
      await expect.poll(() => volumesOf(namespace()), WAIT).toEqual([]);
      expect(noteOf(namespace())).toBeUndefined();
    });

    it("catches up after dropped watches, fails when the apiserver stays away, and leaves a note", async ({
      expect,
    }) => {
      const proxy = await startProxy(theirs.kubeconfig);
      const { cluster, clock, until, rest, outsideChanges } = await connect(["cto"], external(proxy.kubeconfig));
      const { namespace } = cluster;
      const { name } = cluster.state("cto").pods[0]!;
      await until(() => proxy.connections() === 2);

      proxy.cut();
      await until(() => !clock.atSpeed);
      await api.core.deleteNamespacedPod({ name, namespace, gracePeriodSeconds: 0 });
      cluster.setStrategy("cto", "Recreate");
      proxy.mend();
      await rest();
      expect(outsideChanges("cto")).toEqual(["delete_pod"]);
      expect([cluster.state("cto").strategy, shapeOf(cluster.state("cto"))]).toEqual(["Recreate", DONE]);
      await until(() => clock.atSpeed && proxy.connections() === 2);

      proxy.cut();
      const failure = await until(() => false).catch((error) => error);
      expect(failure).toBeInstanceOf(RunError);
      expect(failure.message).toMatch(/apiserver at 127\.0\.0\.1:\d+ does not answer/);
      await cluster.close();

      proxy.mend();
      const note = noteOf(namespace);
      expect(await removeLeftover({ ...note, run: "abc123" })).toBeUndefined();
      expect((await api.core.readNamespace({ name: namespace })).status!.phase).toBe("Active");
      expect(await removeLeftover(note)).toContain(`namespace ${namespace}`);
      expect(await namespaces()).not.toContain(namespace);
      expect(await removeLeftover(note)).toBeUndefined();
      proxy.close();
    });

    it("fails the run when someone deletes a Deployment", async ({ expect }) => {
      const { cluster, until } = await connect(["cto"], external());
      await api.apps.deleteNamespacedDeployment({ name: "cto-agent", namespace: cluster.namespace });
      await expect(until(() => false)).rejects.toThrow("Someone deleted the Deployment cto-agent");
      await cluster.close();
    });

    it("fails the run when a pod never stops, and not only at the start", async ({ expect }) => {
      const { cluster, until } = await connect(["cto"], { ...external(), podTimeout_s: 15 });
      const { name } = cluster.state("cto").pods[0]!;
      const finalize = (list: string) =>
        admin(
          "-n",
          cluster.namespace,
          "patch",
          "pod",
          name,
          "--type=merge",
          "-p",
          `{"metadata":{"finalizers":${list}}}`,
        );
      await finalize('["example.com/hold"]');
      cluster.deletePod("cto");
      await expect(until(() => false)).rejects.toThrow(`after 15 s (${name} is Running: Terminating`);
      await finalize("null");
      await cluster.close();
    });
  });

  it("explains storage that cannot do ReadWriteOncePod, or has no default, and warns of one that retains", async () => {
    await admin("annotate", "storageclass", "standard", `${DEFAULT_CLASS}-`);
    const classless = await starting({});
    const claims = (namespace: string) => api.core.listNamespacedPersistentVolumeClaim({ namespace });
    // Once the run has given up, its namespace is on its way out, or it is gone and so is its note.
    const hasGivenUp = async () =>
      noteOf(classless.namespace) === undefined ||
      (await api.core.readNamespace({ name: classless.namespace })).status!.phase === "Terminating";
    await expect.poll(hasGivenUp, WAIT).toBe(true);

    const metadata = { name: "old-disks", annotations: { [DEFAULT_CLASS]: "true" } };
    await api.storage.createStorageClass({
      body: { metadata, provisioner: "example.com/disks", reclaimPolicy: "Retain" },
    });
    const { namespace, outcome, lines } = await starting({});
    await expect.poll(async () => (await claims(namespace)).items, WAIT).toHaveLength(1);
    // The test plays that class's provisioner.
    const involvedObject = { kind: "PersistentVolumeClaim", name: "cto-workspace", namespace };
    const event = { type: "Warning", reason: "ProvisioningFailed", message: "unsupported access mode", involvedObject };
    await api.core.createNamespacedEvent({ namespace, body: { metadata: { name: "refusal" }, ...event } });

    expect((await classless.outcome).message).toMatch(/cto-workspace a ReadWriteOncePod volume: .*no storage class/);
    expect((await outcome).message).toMatch(/ReadWriteOncePod volume: unsupported access mode\. It needs a default/);
    expect(lines[0]).toContain("old-disks retains volumes");
    expect((await namespaces()).filter((name) => name.startsWith("fleet-chaos"))).toEqual([]);
  });
});
