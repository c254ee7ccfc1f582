// kind and docker are fakes here, alone on PATH. real-kind.test.ts has the real ones.
import { existsSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { beforeEach, describe, expect, it, onTestFinished, vi } from "vitest";
import { createKindCluster, deleteKindCluster, openKindHost } from "../../../src/live/kubernetes/kind.js";
import { removeLeftover } from "../../../src/live/kubernetes/leftovers.js";
import { stateFolder } from "../../../src/live/leftovers.js";
import { PACKAGE_ROOT } from "../../../src/package.js";
import { describeWithKubernetes, startTestCluster } from "../../support/kubernetes.js";
import { fakePrograms } from "./fake-programs.js";
import { connect, useOwnFolders } from "./live.js";

// findProgram also looks beyond PATH, where a real kind or docker might be.
vi.mock("../../../src/live/child-processes.js", async (original) => {
  const programs = await original<typeof import("../../../src/live/child-processes.js")>();
  const findFake = (name: string) => [join(process.env.PATH!, name)].find(existsSync);
  return {
    ...programs,
    findProgram: (name: string) => (["kind", "docker"].includes(name) ? findFake(name) : programs.findProgram(name)),
  };
});

const CONFIG = join(PACKAGE_ROOT, "kind-config", "cluster.yaml");
const CHECKS = ["kind version", "docker version --format {{.Server.Version}}"];
const folders = useOwnFolders();
const quiet = () => undefined;
const options = { signal: new AbortController().signal, onProgress: quiet };
const kept = () => join(stateFolder(), "kind.kubeconfig");

/** The fake kind keeps each cluster as a file, and hands out the kubeconfig that it is given. */
function useFakes({ version = "0.30.0", docker = "echo 28.2.2", onCreate = ":", kubeconfig = "/dev/null" } = {}) {
  const kind = `case "$1" in
    version) echo "kind v${version} go1.24.6 linux/amd64" ;;
    get) for file in "$HERE"/cluster-*; do if [ -e "$file" ]; then echo "\${file##*/cluster-}"; fi; done ;;
    create) : > "$HERE/cluster-$4"; ${onCreate}; /bin/cat '${kubeconfig}' > "$8" ;;
    delete) /bin/rm "$HERE/cluster-$4" ;;
  esac`;
  const fakes = fakePrograms(folders.root, { kind, docker });
  usePath(fakes.folder);
  const cluster = (name: string) => join(fakes.folder, `cluster-${name}`);
  return {
    ...fakes,
    has: (name: string) => existsSync(cluster(name)),
    add: (name: string) => writeFileSync(cluster(name), ""),
  };
}

function usePath(folder: string) {
  const { PATH } = process.env;
  vi.stubEnv("PATH", folder);
  onTestFinished(() => void vi.stubEnv("PATH", PATH));
}

beforeEach(() => rmSync(kept(), { force: true }));

describe("a kept kind cluster", () => {
  it("is created once, with a kubeconfig of its own, reused by runs, and deleted on request", async () => {
    const fakes = useFakes();
    expect(await createKindCluster(quiet)).toBe(kept());
    expect(fakes.calls()).toEqual([
      ...CHECKS,
      "kind get clusters",
      `kind create cluster --name fleet-chaos --config ${CONFIG} --kubeconfig ${kept()} --wait 120s`,
    ]);
    await createKindCluster(quiet);
    const host = await openKindHost("abc123", options);
    await host.stop();
    expect(host).toMatchObject({ kubeconfig: kept(), exclusive: false });
    expect(fakes.calls().filter((call) => /^kind (create|delete)/.test(call))).toHaveLength(1);

    expect(await deleteKindCluster()).toBe(true);
    expect(fakes.calls().at(-1)).toBe(`kind delete cluster --name fleet-chaos --kubeconfig ${kept()}`);
    expect(existsSync(kept())).toBe(false);
    expect(await deleteKindCluster()).toBe(false);
  });

  it("is not someone else's of the same name", async () => {
    const fakes = useFakes();
    fakes.add("fleet-chaos");
    await expect(createKindCluster(quiet)).rejects.toThrow("left alone");
    await expect(deleteKindCluster()).rejects.toThrow("left alone");
    const host = await openKindHost("abc123", options);
    await host.stop();
    expect([host.exclusive, fakes.has("fleet-chaos")]).toEqual([true, true]);
  });
});

describe("a run's own kind cluster", () => {
  it("goes with the run, and the user's kubeconfig is named to neither command", async () => {
    const fakes = useFakes();
    const host = await openKindHost("abc123", options);
    expect(fakes.has("fleet-chaos-abc123")).toBe(true);
    await host.stop();
    const changes = fakes.calls().filter((call) => /^kind (create|delete)/.test(call));
    expect(changes).toEqual([
      `kind create cluster --name fleet-chaos-abc123 --config ${CONFIG} --kubeconfig ${host.kubeconfig} --wait 120s`,
      expect.stringContaining(`kind delete cluster --name fleet-chaos-abc123 --kubeconfig ${folders.root}`),
    ]);
    expect(folders.left()).toEqual([]);
  });

  it("is deleted when its creation fails, and kind's own words are shown", async () => {
    const fakes = useFakes({ onCreate: 'echo "ERROR: failed to pull image" >&2; exit 1' });
    await expect(openKindHost("abc123", options)).rejects.toThrow(
      "kind create cluster failed: ERROR: failed to pull image",
    );
    expect([fakes.has("fleet-chaos-abc123"), folders.left()]).toEqual([false, []]);
  });

  it("is deleted when the run is interrupted during its creation", async () => {
    const fakes = useFakes({ onCreate: "exec /bin/sleep 100" });
    const interrupt = new AbortController();
    const starting = openKindHost("abc123", { ...options, signal: interrupt.signal });
    await expect.poll(() => fakes.has("fleet-chaos-abc123"), { timeout: 30_000 }).toBe(true);
    interrupt.abort(new Error("interrupted"));
    await expect(starting).rejects.toThrow("interrupted");
    expect([fakes.has("fleet-chaos-abc123"), folders.left()]).toEqual([false, []]);
  });

  it("is removed by its note, and no other cluster is", async () => {
    const fakes = useFakes();
    for (const name of ["kind", "fleet-chaos", "fleet-chaos-abc1234"]) fakes.add(name);
    const host = await openKindHost("abc123", options);
    const note = folders.notes().find(({ kind }) => kind === "kubernetes");
    expect(await removeLeftover(note)).toBe("kind cluster fleet-chaos-abc123");
    expect(await removeLeftover(note)).toBeUndefined();
    await expect(removeLeftover({ ...note, run: "" })).rejects.toThrow("does not understand");
    await host.stop();
    expect(fakes.calls().filter((call) => call.startsWith("kind delete"))).toHaveLength(1);
  });
});

describe("before anything is created", () => {
  it.each([
    [{ version: "0.25.1" }, /kind 0\.26 or later is needed, and this is 0\.25\.1\./],
    [{ version: "next" }, /kind 0\.26 or later is needed, and this is one that gives its version as/],
    [{ docker: "echo 19.03.15" }, /Docker 20\.10 or later is needed, and this is 19\.03\.15\./],
    [
      { docker: 'echo "Cannot connect to the daemon" >&2; exit 1' },
      /running Docker engine.*Cannot connect to the daemon/,
    ],
  ])("%j is refused", async (settings, message) => {
    const fakes = useFakes(settings);
    await expect(connect(["cto"], { cluster: "kind" })).rejects.toMatchObject({
      name: "RunError",
      message: expect.stringMatching(message),
    });
    expect(fakes.calls().filter((call) => !CHECKS.includes(call))).toEqual([]);
  });

  it.each(["0.26.0", "0.100.0-alpha+1234", "1.0.0"])("kind %s is accepted", async (version) => {
    useFakes({ version });
    await expect(createKindCluster(quiet)).resolves.toBe(kept());
  });

  it.each(["kind", "docker"])("a missing %s is named", async (name) => {
    rmSync(join(useFakes().folder, name));
    await expect(createKindCluster(quiet)).rejects.toThrow(
      `${name} is not on PATH. Install it, or use --cluster local.`,
    );
  });
});

describeWithKubernetes("a run on a fake kind that hands out a local control plane", () => {
  it("has the namespace agents, and deletes the cluster when it closes", async () => {
    const standIn = await startTestCluster();
    onTestFinished(standIn.stop);
    const fakes = useFakes({ kubeconfig: standIn.kubeconfig });
    const { cluster } = await connect(["cto"], { cluster: "kind" });
    expect(cluster.description).toMatch(/ on kind, namespace agents$/);
    expect(cluster.state("cto").pods).toMatchObject([{ ready: true }]);
    await cluster.close();
    expect(fakes.calls().at(-1)).toMatch(/^kind delete cluster --name fleet-chaos-[0-9a-f]{10} /);
  });
});
