// A model of what the Deployment controller, the ReplicaSet controller and the scheduler do with one replica and a
// ReadWriteOncePod volume. The cluster contract suite holds it to the real ones.
import type { Strategy } from "../protocol/telemetry.js";
import { Random } from "./random.js";
import type {
  Cluster,
  ClusterConfig,
  ContainerExit,
  DeploymentState,
  PodState,
} from "./broker-and-cluster-interfaces.js";
import { Container, withContainerStatus } from "./container.js";
import type { Scheduler, Timer } from "./scheduler.js";

const POD_START_S = 2;
const POD_STOP_S = 1;
/** Kubernetes makes names from these, so that none spells a word. */
const NAME_CHARACTERS = [..."bcdfghjklmnpqrstvwxz2456789"];
/** What kube-scheduler 1.34 says on one node. */
const VOLUME_IN_USE =
  "0/1 nodes are available: 1 node(s) unavailable due to PersistentVolumeClaim with ReadWriteOncePod access mode " +
  "already in-use by another pod. no new claims to deallocate, preemption: 0/1 nodes are available: 1 No preemption " +
  "victims found for incoming pod.";

interface Pod {
  name: string;
  revision: string;
  running: boolean;
  terminating: boolean;
  /** Fires when the pod has started or stopped. */
  timer?: Timer;
  /** Made at its first exit. */
  container?: Container;
}

const isAvailable = (pod: Pod | undefined): boolean => pod?.running === true && pod.container?.status?.ready !== false;

class Deployment {
  /** The state that listeners were last given. */
  state: DeploymentState;
  private readonly names: Random;
  private revision: string;
  /** The revisions whose ReplicaSet wants a pod, oldest first. */
  private wantedRevisions: string[];
  private pods: Pod[] = [];
  private volumeHolder: Pod | undefined;

  constructor(
    private readonly scheduler: Scheduler,
    private readonly agent: string,
    private strategy: Strategy,
    private readonly onChange: (state: DeploymentState) => void,
  ) {
    // No seed in the key: a watchdog sees these names.
    this.names = new Random("pod-names", agent);
    this.revision = this.drawName(10);
    this.wantedRevisions = [this.revision];
    this.volumeHolder = this.createPod(this.revision);
    this.volumeHolder.running = true;
    this.state = this.describe();
  }

  deleteVolumeHolder(): void {
    this.change(0, () => {
      if (this.volumeHolder !== undefined) this.deletePod(this.volumeHolder);
    });
  }

  exitContainer(exit: ContainerExit): void {
    this.change(0, () => {
      const pod = this.volumeHolder;
      if (pod?.running !== true || pod.terminating) return;
      pod.container ??= new Container(this.scheduler, pod.name, () => this.change(0, () => undefined));
      pod.container.exit(exit);
    });
  }

  rollOut(): void {
    this.change(0, () => (this.revision = this.drawName(10)));
  }

  setStrategy(strategy: Strategy): void {
    this.change(0, () => (this.strategy = strategy));
  }

  private change(delay_s: number, action: () => void): Timer {
    return this.scheduler.after(delay_s, () => {
      action();
      if (this.strategy === "Recreate") this.recreate();
      else this.rollingUpdate();
      for (const revision of this.wantedRevisions) if (this.podOf(revision) === undefined) this.createPod(revision);
      this.schedule();
      const state = this.describe();
      if (JSON.stringify(state) === JSON.stringify(this.state)) return;
      this.state = state;
      this.onChange(state);
    });
  }

  private recreate(): void {
    for (const revision of this.wantedRevisions) if (revision !== this.revision) this.scaleDown(revision);
    if (this.wantedRevisions.length === 0 && this.pods.every((pod) => pod.revision === this.revision)) {
      this.wantedRevisions = [this.revision];
    }
  }

  /** With one replica the default limits round to one pod of surge and none unavailable. */
  private rollingUpdate(): void {
    if (!this.wantedRevisions.includes(this.revision)) {
      const unready = this.wantedRevisions.find((revision) => !isAvailable(this.podOf(revision)));
      if (this.wantedRevisions.length > 1 && unready !== undefined) this.scaleDown(unready);
      this.wantedRevisions.push(this.revision);
    }
    if (isAvailable(this.podOf(this.revision))) {
      for (const revision of this.wantedRevisions) if (revision !== this.revision) this.scaleDown(revision);
    }
  }

  private scaleDown(revision: string): void {
    this.wantedRevisions = this.wantedRevisions.filter((other) => other !== revision);
    const pod = this.podOf(revision);
    if (pod !== undefined) this.deletePod(pod);
  }

  /** A free volume goes to the pod that has waited longest. */
  private schedule(): void {
    const [pod] = this.pods;
    if (this.volumeHolder !== undefined || pod === undefined) return;
    this.volumeHolder = pod;
    pod.timer = this.change(POD_START_S, () => (pod.running = true));
  }

  private podOf(revision: string): Pod | undefined {
    return this.pods.find((pod) => pod.revision === revision && !pod.terminating);
  }

  private createPod(revision: string): Pod {
    const pod = {
      name: `${this.agent}-agent-${revision}-${this.drawName(5)}`,
      revision,
      running: false,
      terminating: false,
    };
    this.pods.push(pod);
    return pod;
  }

  private deletePod(pod: Pod): void {
    if (pod.terminating) return;
    pod.terminating = true;
    pod.timer?.cancel();
    pod.container?.remove();
    // A pod that no node has taken has nothing to stop.
    if (pod === this.volumeHolder) pod.timer = this.change(POD_STOP_S, () => this.removePod(pod));
    else this.removePod(pod);
  }

  private removePod(pod: Pod): void {
    this.pods = this.pods.filter((other) => other !== pod);
    if (pod === this.volumeHolder) this.volumeHolder = undefined;
  }

  private drawName(length: number): string {
    let name = "";
    while (name.length < length) name += this.names.pick(NAME_CHARACTERS);
    return name;
  }

  private describe(): DeploymentState {
    const pods = this.pods.map((pod): PodState => {
      const waits = pod !== this.volumeHolder;
      const state = {
        name: pod.name,
        revision: pod.revision,
        phase: pod.running ? "Running" : "Pending",
        reason: pod.terminating ? "Terminating" : waits ? "Unschedulable" : null,
        message: waits ? VOLUME_IN_USE : null,
        restarts: 0,
        ready: pod.running && !pod.terminating,
      };
      return withContainerStatus(state, pod.container?.status);
    });
    return { strategy: this.strategy, keepsOldPod: this.strategy === "RollingUpdate", revision: this.revision, pods };
  }
}

export function embeddedCluster(scheduler: Scheduler, config: ClusterConfig): Cluster {
  const listeners: ((agent: string, state: DeploymentState) => void)[] = [];
  const deployments = new Map<string, Deployment>();
  for (const agent of config.agents) {
    const announce = (state: DeploymentState): void => listeners.forEach((listener) => listener(agent, state));
    deployments.set(agent, new Deployment(scheduler, agent, config.strategy, announce));
  }

  function deploymentOf(agent: string): Deployment {
    const deployment = deployments.get(agent);
    if (deployment === undefined) throw new Error(`The cluster has no agent named ${agent}.`);
    return deployment;
  }

  return {
    state: (agent) => deploymentOf(agent).state,
    onChange: (listener) => void listeners.push(listener),
    deletePod: (agent) => deploymentOf(agent).deleteVolumeHolder(),
    evictPod: (agent) => deploymentOf(agent).deleteVolumeHolder(),
    exitContainer: (agent, exit) => deploymentOf(agent).exitContainer(exit),
    rollOut: (agent) => deploymentOf(agent).rollOut(),
    setStrategy: (agent, strategy) => deploymentOf(agent).setStrategy(strategy),
    // No outside client can change the embedded cluster.
    onOutsideChange: () => undefined,
  };
}
