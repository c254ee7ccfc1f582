// Stands in for a node on the local control plane: it reports pods as started and stopped and containers as exited and
// restarted, and provisions volumes. It runs no containers and stores no data.
import type { KubernetesObject, V1PersistentVolume, V1PersistentVolumeClaim, V1Pod } from "@kubernetes/client-node";
import { InputError } from "../../protocol/errors.js";
import { type ContainerStatus, CRASH_LOOP } from "../../sim/container.js";
import { type KubernetesApi, MERGE_PATCH } from "./api.js";

const NODE = "local";
const STORAGE_CLASS = "standard";
const PROVISIONER = "stand-in.fleet-chaos";
const MAX_POD_DELAY_S = 30;
const GONE_OR_CHANGED = [404, 409, 422];

export interface PodDelays {
  start_s: number;
  stop_s: number;
}

export function readPodDelays(): PodDelays {
  const text = process.env.FLEET_CHAOS_POD_DELAY_S?.trim() ?? "";
  if (text === "") return { start_s: 2, stop_s: 1 };
  const delay_s = Number(text);
  if (delay_s >= 0 && delay_s <= MAX_POD_DELAY_S) return { start_s: delay_s, stop_s: delay_s };
  throw new InputError(
    `FLEET_CHAOS_POD_DELAY_S is ${JSON.stringify(text)}: give a number of seconds from 0 to ${MAX_POD_DELAY_S}.`,
  );
}

/** Runs until `api.signal` aborts. */
export async function startKubeletStandIn(
  api: KubernetesApi,
  delays: PodDelays,
  onError: (error: Error) => void,
): Promise<void> {
  /** By object uid. A watch reports an object many times, but each action must be scheduled only once. */
  const scheduledVerbs = new Map<string | undefined, string[]>();
  function scheduleOnce(
    { metadata }: KubernetesObject,
    verb: string,
    delay_s: number,
    request: () => Promise<unknown>,
  ): void {
    const verbs = scheduledVerbs.get(metadata?.uid) ?? [];
    if (verbs.includes(verb)) return;
    scheduledVerbs.set(metadata?.uid, [...verbs, verb]);
    const send = (): void => {
      // A later action supersedes this one: a pod that is deleted while it starts never runs.
      if (scheduledVerbs.get(metadata?.uid)?.at(-1) !== verb) return;
      api.call(`${verb} ${metadata?.name}`, request, GONE_OR_CHANGED).catch((error: Error) => {
        if (!api.signal.aborted) onError(error);
      });
    };
    setTimeout(send, delay_s * 1000).unref();
  }
  function watch<T extends KubernetesObject>(resource: string, onObject: (object: T) => void): void {
    api.watch<T>(`/api/v1/${resource}`, (object, deleted) =>
      deleted ? scheduledVerbs.delete(object.metadata?.uid) : onObject(object),
    );
  }

  await registerNode(api);
  const annotations = { "storageclass.kubernetes.io/is-default-class": "true" };
  const body = { metadata: { name: STORAGE_CLASS, annotations }, provisioner: PROVISIONER };
  await api.call("create a storage class", () => api.storage.createStorageClass({ body }), [409]);

  watch<V1Pod>("pods", (pod) => {
    const { name = "", namespace = "", uid, deletionTimestamp } = pod.metadata ?? {};
    if (pod.spec?.nodeName !== NODE) return;
    if (deletionTimestamp !== undefined) {
      const body = { gracePeriodSeconds: 0, preconditions: { uid } };
      scheduleOnce(pod, "stop", delays.stop_s, () => api.core.deleteNamespacedPod({ name, namespace, body }));
    } else if (pod.status?.phase === "Pending") {
      scheduleOnce(pod, "start", delays.start_s, () =>
        api.core.patchNamespacedPodStatus({ name, namespace, body: runningStatusPatch(pod) }, MERGE_PATCH),
      );
    }
  });
  watch<V1PersistentVolumeClaim>("persistentvolumeclaims", (claim) => {
    if (claim.spec?.storageClassName !== STORAGE_CLASS || claim.spec.volumeName !== undefined) return;
    scheduleOnce(claim, "provision", 0, () => api.core.createPersistentVolume({ body: volumeFor(claim) }));
  });
  watch<V1PersistentVolume>("persistentvolumes", (volume) => {
    if (volume.spec?.csi?.driver !== PROVISIONER || volume.status?.phase !== "Released") return;
    scheduleOnce(volume, "delete", 0, () => api.core.deletePersistentVolume({ name: volume.metadata?.name ?? "" }));
  });
}

/** Writes the status of a container that has exited, as a kubelet does. The simulation says when, and how. */
export async function reportContainer(api: KubernetesApi, pod: V1Pod, status: ContainerStatus): Promise<void> {
  const { name = "", namespace = "" } = pod.metadata ?? {};
  const { ready, reason, message, restarts, lastExit } = status;
  const now = new Date();
  const containerStatuses = pod.status?.containerStatuses?.map((before) => {
    const { startedAt } = before.state?.running ?? {};
    const exited = { terminated: { reason: lastExit.reason, exitCode: lastExit.code, startedAt, finishedAt: now } };
    const waiting = { waiting: { reason: CRASH_LOOP, message: message ?? undefined } };
    return {
      ...before,
      ready,
      started: ready,
      restartCount: restarts,
      state: ready ? { running: { startedAt: now } } : reason === CRASH_LOOP ? waiting : exited,
      lastState: before.state?.terminated === undefined ? before.lastState : before.state,
    };
  });
  const readiness = ready ? { status: "True" } : { status: "False", reason: "ContainersNotReady" };
  const conditions = pod.status?.conditions?.map((condition) =>
    condition.type.endsWith("Ready") && condition.status !== readiness.status
      ? { type: condition.type, ...readiness, lastTransitionTime: now }
      : condition,
  );
  const request = { name, namespace, body: { status: { conditions, containerStatuses } } };
  const patch = (): Promise<V1Pod> => api.core.patchNamespacedPodStatus(request, MERGE_PATCH);
  await api.call(`report the container of ${name}`, patch, [404]);
}

async function registerNode(api: KubernetesApi): Promise<void> {
  const capacity = { cpu: "1000", memory: "1000Gi", pods: "10000" };
  const body = {
    metadata: { name: NODE, labels: { "kubernetes.io/hostname": NODE, "kubernetes.io/os": "linux" } },
    status: { capacity, allocatable: capacity, conditions: [{ type: "Ready", status: "True" }] },
  };
  await api.call("register a node", () => api.core.createNode({ body }), [409]);
}

function runningStatusPatch(pod: V1Pod): V1Pod {
  const now = new Date();
  const conditions = ["PodScheduled", "Initialized", "ContainersReady", "Ready"].map((type) => ({
    type,
    status: "True",
    lastTransitionTime: now,
  }));
  const containerStatuses = pod.spec?.containers.map(({ name, image = "" }) => ({
    name,
    image,
    imageID: "",
    ready: true,
    started: true,
    restartCount: 0,
    state: { running: { startedAt: now } },
  }));
  return { status: { phase: "Running", startTime: now, conditions, containerStatuses } };
}

function volumeFor({ metadata, spec }: V1PersistentVolumeClaim): V1PersistentVolume {
  const name = `pvc-${metadata?.uid}`;
  return {
    metadata: { name, annotations: { "pv.kubernetes.io/provisioned-by": PROVISIONER } },
    spec: {
      accessModes: spec?.accessModes,
      capacity: spec?.resources?.requests,
      storageClassName: STORAGE_CLASS,
      persistentVolumeReclaimPolicy: "Delete",
      claimRef: { name: metadata?.name, namespace: metadata?.namespace, uid: metadata?.uid },
      csi: { driver: PROVISIONER, volumeHandle: name },
    },
  };
}
