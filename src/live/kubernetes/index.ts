import { randomBytes } from "node:crypto";
import { setMaxListeners } from "node:events";
import { resolve } from "node:path";
import { InputError, messageOf } from "../../protocol/errors.js";
import { noteLeftover } from "../leftovers.js";
import type { LiveClock } from "../clock.js";
import type { Cluster, ClusterConfig, ExternalConnection } from "../../sim/ports.js";
import { Api, readKubeconfig } from "./api.js";
import { realCluster } from "./cluster.js";
import type { Host, HostOptions } from "./host.js";
import { kindHost } from "./kind.js";
import { podDelays } from "./kubelet-stand-in.js";
import type { NamespaceNote } from "./leftovers.js";
import { startLocalControlPlane } from "./local-control-plane.js";
import {
  awaitReadyPods,
  checkRights,
  createAgents,
  createNamespace,
  removeNamespace,
  retainingStorageClass,
} from "./namespace.js";

/** Enough for a cloud to attach a disk and pull an image. */
const POD_TIMEOUT_S = 180;

export interface KubernetesOptions {
  cluster: "kind" | "local" | "external";
  /** For `external`. */
  kubeconfig?: string;
  /** Ends the start-up, which then cleans up and throws the signal's reason. Afterwards, call `close`. */
  signal?: AbortSignal;
  onProgress?(line: string): void;
  /** How long a pod may take to start or stop, in real seconds. */
  podTimeout_s?: number;
}

export type KubernetesCluster = Cluster & ExternalConnection & { kubeconfig: string; namespace: string };

/** Resolves when every agent's pod is Ready. */
export async function connectKubernetes(
  clock: LiveClock,
  plan: ClusterConfig,
  options: KubernetesOptions,
): Promise<KubernetesCluster> {
  const { signal, onProgress = (): void => undefined, podTimeout_s = POD_TIMEOUT_S } = options;
  signal?.throwIfAborted();
  const run = randomBytes(5).toString("hex");
  const life = new AbortController();
  setMaxListeners(0, life.signal);
  const cleanUps: (() => Promise<void>)[] = [];
  let closed: Promise<void> | undefined;

  async function cleanUp(): Promise<void> {
    life.abort();
    for (const step of cleanUps.reverse()) {
      await step().catch((error: unknown) => onProgress(`${messageOf(error)} Run fleet-chaos clean later.`));
    }
  }
  const close = (): Promise<void> => (closed ??= cleanUp());
  const onFailure = (error: Error): void => {
    clock.fail(error);
    life.abort(error);
  };
  const interrupt = (): void => life.abort(signal?.reason);

  signal?.addEventListener("abort", interrupt);
  try {
    const host = await openHost(run, options, { signal: life.signal, onProgress }, onFailure);
    cleanUps.push(() => host.stop());
    const { kubeconfig, exclusive } = host;
    const config = readKubeconfig(kubeconfig);
    const api = new Api(config, life.signal);
    const namespace = exclusive ? "agents" : `fleet-chaos-${run}`;
    const { gitVersion } = await api.call("reach the cluster", () => api.version.getCode());
    await checkRights(api, namespace);
    const retaining = await retainingStorageClass(api);
    if (retaining !== undefined) {
      onProgress(`The storage class ${retaining} retains volumes: delete those of ${namespace} after the run`);
    }

    // A request that is cut short may still make the namespace, after the clean-up has looked for it.
    const uninterrupted = new Api(config, new AbortController().signal);
    if (!exclusive) {
      const note: NamespaceNote = { what: "namespace", run, namespace, kubeconfig, context: config.currentContext };
      const forget = noteLeftover({ kind: "kubernetes", ...note });
      cleanUps.push(async () => {
        await removeNamespace(uninterrupted, namespace, run);
        forget();
      });
    }
    onProgress(`Starting the agents' pods in namespace ${namespace}`);
    await createNamespace(uninterrupted, namespace, run);
    await createAgents(api, namespace, run, plan);
    const surroundings = { api, namespace, clock, podTimeout_s };
    const snapshots = await awaitReadyPods(surroundings, plan.agents);
    life.signal.throwIfAborted();

    const where = { kind: "kind", local: "a local control plane with a kubelet stand-in", external: api.address };
    const description = `Kubernetes ${gitVersion} on ${where[options.cluster]}, namespace ${namespace}`;
    return { ...realCluster(surroundings, snapshots), description, kubeconfig, namespace, close };
  } catch (error) {
    await close();
    throw error;
  } finally {
    signal?.removeEventListener("abort", interrupt);
  }
}

function openHost(
  run: string,
  { cluster, kubeconfig }: KubernetesOptions,
  options: HostOptions,
  onFailure: (error: Error) => void,
): Promise<Host> {
  if (cluster === "kind") return kindHost(run, options);
  if (cluster === "local") {
    const delays = podDelays();
    options.onProgress("Starting a local Kubernetes control plane");
    return startLocalControlPlane({ delays, signal: options.signal, onFailure });
  }
  if (!kubeconfig) throw new InputError("Name the cluster's kubeconfig with --kubeconfig FILE.");
  return Promise.resolve({ kubeconfig: resolve(kubeconfig), exclusive: false, stop: () => Promise.resolve() });
}
