// The cluster port on a real namespace. Watches of different kinds arrive in no fixed order, so they only say when to
// look. Looks and commands take turns in one queue, which is how our own changes are told from other people's.
import { isDeepStrictEqual } from "node:util";
import type { V1DeploymentSpec } from "@kubernetes/client-node";
import { RunError } from "../../protocol/errors.js";
import type { LiveClock } from "../clock.js";
import type { Cluster, DeploymentState } from "../../sim/ports.js";
import { type Api, MERGE_PATCH } from "./api.js";
import { deploymentName, strategyPatch, versionPatch } from "./manifests.js";
import { deletedPods, holderOf, isSettled, readSnapshots, type Snapshot, stateOf } from "./snapshot.js";

/** A look that no watch asked for finds an apiserver, or a watch, that has gone silent without closing. */
const LOOK_EVERY_MS = 3000;
const POD_GONE = [404, 409];

type OutsideAction = "delete_pod" | "change_deployment";

interface Tracked {
  snapshot: Snapshot;
  /** The spec that we last saw or wrote. */
  spec: V1DeploymentSpec | undefined;
  /** The last pod that we deleted ourselves. */
  deletedUid?: string;
  version: number;
  posted: DeploymentState;
  entered: DeploymentState;
  unsettledSince_ms?: number;
}

export interface Surroundings {
  api: Api;
  namespace: string;
  clock: LiveClock;
  podTimeout_s: number;
}

/** Follows the namespace until the Api's signal aborts. `initial` has every agent with its ready pod. */
export function realCluster(
  { api, namespace, clock, podTimeout_s }: Surroundings,
  initial: Map<string, Snapshot>,
): Cluster & { settle(): Promise<void> } {
  const changeListeners: ((agent: string, state: DeploymentState) => void)[] = [];
  const outsideListeners: ((agent: string, action: OutsideAction) => void)[] = [];
  const agents = new Map<string, Tracked>();
  for (const [agent, snapshot] of initial) {
    const state = stateOf(snapshot);
    agents.set(agent, { snapshot, spec: snapshot.deployment.spec, version: 1, posted: state, entered: state });
  }
  let queue = Promise.resolve();
  let lastCommand = queue;
  let urgentJobs = 0;
  let lookWaits = false;
  let failed = false;
  let endSlow: (() => void) | undefined;

  function trackedOf(agent: string): Tracked {
    const tracked = agents.get(agent);
    if (tracked === undefined) throw new Error(`The cluster has no agent named ${agent}.`);
    return tracked;
  }

  function setPace(): void {
    const busy = urgentJobs > 0 || [...agents.values()].some((tracked) => tracked.unsettledSince_ms !== undefined);
    if (busy && !api.signal.aborted) {
      endSlow ??= clock.slow();
    } else {
      endSlow?.();
      endSlow = undefined;
    }
  }

  /** An urgent job slows the clock from now, because something may be starting or stopping. Never rejects. */
  function enqueue(job: () => Promise<void>, urgent: boolean): Promise<void> {
    if (urgent) urgentJobs++;
    setPace();
    queue = queue
      .then(() => (failed || api.signal.aborted ? undefined : job()))
      .catch((error: Error) => {
        failed = true;
        if (!api.signal.aborted) clock.fail(error);
      })
      .then(() => {
        if (urgent) urgentJobs--;
        setPace();
      });
    return queue;
  }

  async function look(): Promise<void> {
    const snapshots = await readSnapshots(api, namespace);
    for (const [agent, tracked] of agents) {
      const snapshot = snapshots.get(agent);
      if (snapshot === undefined) {
        throw new RunError(
          `Someone deleted the Deployment ${deploymentName(agent)} in ${namespace}, which the run needs.`,
        );
      }
      takeIn(agent, tracked, snapshot);
    }
  }

  function takeIn(agent: string, tracked: Tracked, snapshot: Snapshot): void {
    const outside = (action: OutsideAction): void =>
      clock.post(() => outsideListeners.forEach((listener) => listener(agent, action)));
    const changed = !isDeepStrictEqual(tracked.spec, snapshot.deployment.spec);
    if (changed) outside("change_deployment");
    const deleted = deletedPods(tracked.snapshot, snapshot);
    if (deleted.some((pod) => pod.metadata?.uid !== tracked.deletedUid)) outside("delete_pod");
    tracked.snapshot = snapshot;
    tracked.spec = snapshot.deployment.spec;

    const state = stateOf(snapshot);
    const [was, is] = [tracked.posted, state].map(({ pods }) => pods.find((pod) => pod.ready)?.name);
    // The volume changed hands between two looks, so there was a moment with no ready pod.
    if (was !== undefined && is !== undefined && was !== is) post(agent, tracked, { ...state, pods: [] });
    post(agent, tracked, state);

    if (changed || deleted.length > 0) tracked.unsettledSince_ms = undefined;
    if (isSettled(snapshot, state)) tracked.unsettledSince_ms = undefined;
    else if (performance.now() - (tracked.unsettledSince_ms ??= performance.now()) > podTimeout_s * 1000) {
      throw new RunError(neverSettled(agent, namespace, state, podTimeout_s));
    }
  }

  function post(agent: string, tracked: Tracked, state: DeploymentState): void {
    if (isDeepStrictEqual(state, tracked.posted)) return;
    tracked.posted = state;
    clock.post(() => {
      tracked.entered = state;
      for (const listener of changeListeners) listener(agent, state);
    });
  }

  function lookSoon(): void {
    if (lookWaits) return;
    lookWaits = true;
    void enqueue(() => {
      lookWaits = false;
      return look();
    }, true);
  }

  function lookRegularly(): void {
    if (api.signal.aborted) return;
    setTimeout(() => void enqueue(look, false).then(lookRegularly), LOOK_EVERY_MS).unref();
  }

  function command(agent: string, action: (tracked: Tracked) => Promise<void>): void {
    const tracked = trackedOf(agent);
    lastCommand = enqueue(async () => {
      await look();
      await action(tracked);
      await look();
    }, true);
  }

  function patch(agent: string, purpose: string, body: object): void {
    command(agent, async (tracked) => {
      const request = { name: deploymentName(agent), namespace, body };
      const patched = await api.call(purpose, () => api.apps.patchNamespacedDeployment(request, MERGE_PATCH));
      tracked.spec = patched.spec;
      tracked.unsettledSince_ms = undefined;
    });
  }

  function removeHolder(agent: string, verb: string, remove: (name: string) => Promise<unknown>): void {
    command(agent, async (tracked) => {
      const { name, uid } = holderOf(tracked.snapshot)?.metadata ?? {};
      if (name === undefined) return;
      tracked.deletedUid = uid;
      await api.call(`${verb} the pod ${name}`, () => remove(name), POD_GONE);
    });
  }

  api.watch(`/api/v1/namespaces/${namespace}/pods`, lookSoon, lookSoon);
  api.watch(`/apis/apps/v1/namespaces/${namespace}/deployments`, lookSoon, lookSoon);
  api.signal.addEventListener("abort", setPace, { once: true });
  lookRegularly();

  return {
    state: (agent) => trackedOf(agent).entered,
    onChange: (listener) => void changeListeners.push(listener),
    onOutsideChange: (listener) => void outsideListeners.push(listener),
    deletePod: (agent) => removeHolder(agent, "delete", (name) => api.core.deleteNamespacedPod({ name, namespace })),
    evictPod: (agent) =>
      removeHolder(agent, "evict", (name) => {
        const body = { apiVersion: "policy/v1", kind: "Eviction", metadata: { name, namespace } };
        return api.core.createNamespacedPodEviction({ name, namespace, body });
      }),
    rollOut: (agent) => patch(agent, `roll out ${agent}`, versionPatch(++trackedOf(agent).version)),
    setStrategy: (agent, strategy) => patch(agent, `set the strategy of ${agent}`, strategyPatch(strategy)),
    settle: () => lastCommand,
  };
}

export function neverSettled(agent: string, namespace: string, { pods }: DeploymentState, timeout_s: number): string {
  const described = pods
    .filter((pod) => !pod.ready)
    .map(({ name, phase, reason, message }) => [`${name} is ${phase}`, reason, message].filter(Boolean).join(": "));
  return (
    `The Deployment ${deploymentName(agent)} in ${namespace} has not finished starting or stopping a pod after ` +
    `${timeout_s} s (${described.join("; ") || "no new pod was created"}).`
  );
}
