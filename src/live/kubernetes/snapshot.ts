// Reads each agent's Kubernetes objects, and converts them to the simulation's `DeploymentState`.
import { createHash } from "node:crypto";
import type { V1Deployment, V1Pod, V1PodTemplateSpec, V1ReplicaSet } from "@kubernetes/client-node";
import type { DeploymentState, PodState } from "../../sim/broker-and-cluster-interfaces.js";
import type { KubernetesApi } from "./api.js";
import { AGENT_LABEL } from "./manifests.js";

const TEMPLATE_HASH_LABEL = "pod-template-hash";

export interface DeploymentSnapshot {
  deployment: V1Deployment;
  replicaSets: V1ReplicaSet[];
  /** Oldest first, without those that have ended. */
  pods: V1Pod[];
}

/** By agent. Pods are read before their owners, so a snapshot never shows a change without its cause. */
export async function readSnapshots(api: KubernetesApi, namespace: string): Promise<Map<string, DeploymentSnapshot>> {
  const query = { namespace, labelSelector: AGENT_LABEL };
  const pods = await api.call("read the agents' pods", () => api.core.listNamespacedPod(query));
  const replicaSets = await api.call("read ReplicaSets", () => api.apps.listNamespacedReplicaSet(query));
  const deployments = await api.call("read Deployments", () => api.apps.listNamespacedDeployment(query));

  const snapshots = new Map<string, DeploymentSnapshot>();
  const agentOf = ({ metadata }: V1Pod | V1ReplicaSet | V1Deployment): string => metadata?.labels?.[AGENT_LABEL] ?? "";
  for (const deployment of deployments.items)
    snapshots.set(agentOf(deployment), { deployment, replicaSets: [], pods: [] });
  for (const replicaSet of replicaSets.items) snapshots.get(agentOf(replicaSet))?.replicaSets.push(replicaSet);
  for (const pod of pods.items.sort(byAge)) {
    const ended = pod.status?.phase === "Succeeded" || pod.status?.phase === "Failed";
    if (!ended || isTerminating(pod)) snapshots.get(agentOf(pod))?.pods.push(pod);
  }
  return snapshots;
}

export function stateOf(snapshot: DeploymentSnapshot): DeploymentState {
  const { strategy, template, replicas = 1 } = snapshot.deployment.spec ?? {};
  const recreates = strategy?.type === "Recreate";
  const { maxUnavailable, maxSurge } = strategy?.rollingUpdate ?? {};
  // Kubernetes rounds maxUnavailable down and maxSurge up, and allows one unavailable pod if both come to zero.
  const keepsOldPod = !recreates && podCount(maxUnavailable, replicas) < 1 && podCount(maxSurge, replicas || 1) > 0;
  return {
    strategy: recreates ? "Recreate" : "RollingUpdate",
    keepsOldPod,
    revision: revisionOf(template),
    pods: snapshot.pods.map((pod) => podStateOf(pod, snapshot)),
  };
}

/** Whether nothing more will happen until someone acts. */
export function isSettled(
  { deployment }: DeploymentSnapshot,
  { pods, revision, keepsOldPod }: DeploymentState,
): boolean {
  const { replicas = 1, paused = false } = deployment.spec ?? {};
  if ((deployment.status?.observedGeneration ?? 0) < (deployment.metadata?.generation ?? 0)) return false;
  if (pods.length < replicas || !pods.every((pod) => hasStarted(pod) || pod.reason === "Unschedulable")) return false;
  const holder = pods.find(hasStarted);
  // The volume is free, and the scheduler has yet to try again.
  if (holder === undefined && pods.some((pod) => pod.message?.includes("ReadWriteOncePod"))) return false;
  const updated = pods.filter((pod) => pod.revision === revision).length;
  if (updated === pods.length) return updated === replicas;
  if (paused) return true;
  // A stuck rollout is settled too. Several replicas share one volume, so they cannot all be ready and stick in many
  // ways.
  return replicas === 1 ? keepsOldPod && updated === 1 && holder?.revision !== revision : replicas > 1 && updated > 0;
}

/** A container that has exited counts, since its back-off passes in simulated time. */
function hasStarted({ ready, lastExit, reason }: PodState): boolean {
  return ready || (lastExit !== undefined && reason !== "Terminating");
}

/** The pods that were deleted between two snapshots, except by a scale-down. */
export function findDeletedPods(before: DeploymentSnapshot, after: DeploymentSnapshot): V1Pod[] {
  const alive = before.pods.filter((pod) => !isTerminating(pod));
  return alive.filter((pod) => {
    if (after.pods.some((other) => other.metadata?.uid === pod.metadata?.uid && !isTerminating(other))) return false;
    const siblings = alive.filter((other) => ownerOf(other) === ownerOf(pod));
    return (replicaSetOf(pod, after)?.spec?.replicas ?? 0) >= siblings.length;
  });
}

export function findVolumeHolder({ pods }: DeploymentSnapshot): V1Pod | undefined {
  return pods.find((pod) => pod.spec?.nodeName !== undefined && !isTerminating(pod));
}

function podStateOf(pod: V1Pod, snapshot: DeploymentSnapshot): PodState {
  const { phase = "Pending", conditions = [], containerStatuses = [] } = pod.status ?? {};
  const unscheduled = conditions.find(({ type, status }) => type === "PodScheduled" && status === "False");
  const waitingOn = unscheduled ?? containerStatuses.find(({ state }) => state?.waiting)?.state?.waiting;
  const terminating = isTerminating(pod);
  const [container] = containerStatuses;
  // A container that is stopped with its pod has not failed.
  const exited = terminating ? undefined : container?.state?.terminated;
  const lastExit = exited ?? container?.lastState?.terminated;
  return {
    name: pod.metadata?.name ?? "",
    revision: revisionOf(replicaSetOf(pod, snapshot)?.spec?.template),
    phase,
    reason: terminating ? "Terminating" : (waitingOn?.reason ?? exited?.reason ?? null),
    message: terminating ? null : (waitingOn?.message ?? null),
    restarts: containerStatuses.reduce((sum, { restartCount }) => sum + restartCount, 0),
    ...(lastExit && { lastExit: { reason: lastExit.reason ?? "Error", code: lastExit.exitCode } }),
    ready: !terminating && conditions.some(({ type, status }) => type === "Ready" && status === "True"),
  };
}

/** Kubernetes' own hash cannot be used: under Recreate, the newest template has none until the old pod is gone. */
function revisionOf(template: V1PodTemplateSpec | undefined): string {
  const text = JSON.stringify(template ?? {}, (key, value: unknown) =>
    key === TEMPLATE_HASH_LABEL ? undefined : value,
  );
  return createHash("sha256").update(text).digest("hex").slice(0, 10);
}

function podCount(limit: number | string | undefined, replicas: number): number {
  return typeof limit === "string" ? (parseInt(limit) * replicas) / 100 : (limit ?? 0);
}

function replicaSetOf(pod: V1Pod, { replicaSets }: DeploymentSnapshot): V1ReplicaSet | undefined {
  return replicaSets.find(({ metadata }) => metadata?.uid === ownerOf(pod));
}

function ownerOf(pod: V1Pod): string | undefined {
  return pod.metadata?.ownerReferences?.[0]?.uid;
}

function isTerminating(pod: V1Pod): boolean {
  return pod.metadata?.deletionTimestamp !== undefined;
}

/** Creation times are whole seconds. Within the same second, the pod that has a node is the older. */
function byAge(a: V1Pod, b: V1Pod): number {
  const age_ms = Number(a.metadata?.creationTimestamp) - Number(b.metadata?.creationTimestamp);
  return age_ms || Number(a.spec?.nodeName === undefined) - Number(b.spec?.nodeName === undefined);
}
