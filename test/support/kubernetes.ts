import { execFile } from "node:child_process";
import { dirname, join } from "node:path";
import { promisify } from "node:util";
import { describe, it } from "vitest";
import { CONTROL_PLANE_PROGRAMS, startLocalControlPlane } from "../../src/live/kubernetes/local-control-plane.js";
import { findProgram } from "../../src/live/child-processes.js";
import { type JobOptions, runJobPods } from "./kubernetes-jobs.js";

const INSTALL = "needs etcd and Kubernetes' programs: run scripts/install-kubernetes.sh";

/** Without the programs it fails in CI, and is skipped elsewhere. */
export function describeWithKubernetes(name: string, suite: () => void): void {
  if ([...CONTROL_PLANE_PROGRAMS, "kubectl"].every((program) => findProgram(program) !== undefined)) {
    describe(name, suite);
  } else if (process.env.CI === "true") {
    it(name, () => Promise.reject(new Error(`This suite ${INSTALL}`)));
  } else {
    describe.skip(`${name} (${INSTALL})`, suite);
  }
}

/** Gives its standard output, and rejects with its error output. Its cache goes beside the kubeconfig. */
export async function kubectl(kubeconfig: string, ...args: string[]): Promise<string> {
  const flags = ["--kubeconfig", kubeconfig, "--cache-dir", join(dirname(kubeconfig), "kubectl-cache")];
  return (await promisify(execFile)(findProgram("kubectl")!, [...flags, ...args])).stdout;
}

export interface TestClusterOptions {
  /** How long a pod takes to start, and to stop. */
  podDelay_s?: number;
  /** Runs the pods of Jobs as local processes. */
  jobs?: JobOptions;
}

/** A local control plane with a default storage class. `stop` rejects if a part of it failed meanwhile. */
export async function startTestCluster({ podDelay_s = 0.1, jobs }: TestClusterOptions = {}) {
  const failures: Error[] = [];
  const onFailure = (error: Error) => void failures.push(error);
  const delays = { start_s: podDelay_s, stop_s: podDelay_s };
  const host = await startLocalControlPlane({ delays, signal: new AbortController().signal, onFailure });
  const runner = jobs && runJobPods(host.kubeconfig, jobs, onFailure);
  return {
    kubeconfig: host.kubeconfig,
    pids: host.pids,
    /** The Job pods that have ended, in that order. */
    endedPods: runner?.ended ?? [],
    async stop() {
      await runner?.stop();
      await host.stop();
      if (failures.length > 0) throw failures[0];
    },
  };
}

export type TestCluster = Awaited<ReturnType<typeof startTestCluster>>;
