// The part of a kubelet that runs a Job's pods, as local processes. Only tests have it.
import { spawn } from "node:child_process";
import { once } from "node:events";
import type { V1Container, V1EnvVar, V1Pod } from "@kubernetes/client-node";
import { KubernetesApi, MERGE_PATCH, readKubeconfig } from "../../src/live/kubernetes/api.js";

/** The Job controller waits 10 s or more from a pod's end before it retries. Ends are dated back past that. */
const BACKDATE_MS = 10 * 60_000;
const KILLED = 137;
const CANNOT_START = 128;
/** Kubernetes adds this mount to pods by itself. */
const TOKEN_MOUNT = "/var/run/secrets/kubernetes.io/serviceaccount";

export interface JobOptions {
  /** The local command for the image's ENTRYPOINT, which a container without `command` runs. */
  entrypoint?: string[];
  /** The local command for each program that a `command` may start, such as `{ "fleet-chaos": ["node", main] }`. */
  programs?: Record<string, string[]>;
  /** The local folder for each mount path. It replaces that path in arguments, variables and `workingDir`. */
  mounts?: Record<string, string>;
  /** Completion indexes whose first pod is killed as it starts. */
  failOnce?: number[];
}

export interface EndedPod {
  name: string;
  /** Undefined outside an Indexed Job. */
  index: number | undefined;
  exitCode: number;
  output: string;
}

export function runJobPods(kubeconfig: string, options: JobOptions, onFailure: (error: Error) => void) {
  const life = new AbortController();
  const api = new KubernetesApi(readKubeconfig(kubeconfig), life.signal);
  const runs = new Map<string, Promise<void>>();
  const ended: EndedPod[] = [];
  const toFail = new Set(options.failOnce);

  /** The pod fails, so that whoever waits for the Job does not wait for ever. */
  function cannotStart(error: Error) {
    life.signal.throwIfAborted();
    onFailure(error);
    return { exitCode: CANNOT_START, output: error.message };
  }

  async function runPod(pod: V1Pod) {
    const { name = "", namespace = "", annotations } = pod.metadata!;
    const { containers, initContainers = [], restartPolicy } = pod.spec!;
    if (restartPolicy !== "Never" || containers.length > 1) {
      onFailure(new Error(`${name}: the stand-in runs only pods with one container and restartPolicy Never`));
    }
    const completion = annotations?.["batch.kubernetes.io/job-completion-index"];
    const index = completion === undefined ? undefined : Number(completion);
    const doomed = index !== undefined && toFail.delete(index);
    let result = { exitCode: 0, output: "" };
    for (const container of [...initContainers, ...containers]) {
      if (result.exitCode === 0) result = await runContainer(pod, container, doomed).catch(cannotStart);
    }
    ended.push({ name, index, ...result });

    const terminated = { exitCode: result.exitCode, finishedAt: new Date(Date.now() - BACKDATE_MS) };
    const status = {
      phase: result.exitCode === 0 ? "Succeeded" : "Failed",
      conditions: [{ type: "Ready", status: "False" }],
      containerStatuses: pod.status!.containerStatuses!.map((old) => ({ ...old, ready: false, state: { terminated } })),
    };
    const report = () => api.core.patchNamespacedPodStatus({ name, namespace, body: { status } }, MERGE_PATCH);
    await api.call(`report the end of ${name}`, report, [404]);
  }

  async function runContainer(pod: V1Pod, container: V1Container, doomed: boolean) {
    const env: Record<string, string> = {};
    const expand = (text: string) =>
      text.replace(/\$\$|\$\((\w+)\)/g, (match, name?: string) => (name === undefined ? "$" : (env[name] ?? match)));
    for (const variable of container.env ?? [])
      env[variable.name] = fieldOf(pod, variable) ?? expand(variable.value ?? "");
    const localize = localizer(container, options.mounts ?? {});

    const [program, ...rest] = container.command ?? [];
    const local = program === undefined ? options.entrypoint : options.programs?.[program];
    if (local === undefined) throw new Error(`No local command is given for ${program ?? "the image's entrypoint"}`);
    const args = [...rest, ...(container.args ?? [])].map(expand).map(localize);
    const variables = Object.fromEntries(Object.entries(env).map(([name, value]) => [name, localize(value)]));
    const child = spawn(local[0]!, [...local.slice(1), ...args], {
      cwd: container.workingDir && localize(container.workingDir),
      env: { PATH: process.env.PATH, ...variables },
      stdio: ["ignore", "pipe", "pipe"],
      signal: life.signal,
      killSignal: "SIGKILL",
    });
    if (doomed) child.kill("SIGKILL");
    let output = "";
    for (const pipe of [child.stdout, child.stderr]) pipe.setEncoding("utf8").on("data", (text) => (output += text));
    const [code] = await once(child, "close");
    return { exitCode: (code as number | null) ?? KILLED, output };
  }

  api.watch<V1Pod>("/api/v1/pods", (pod, gone) => {
    const { uid = "", ownerReferences } = pod.metadata!;
    if (gone || runs.has(uid) || ownerReferences?.[0]?.kind !== "Job" || pod.status?.phase !== "Running") return;
    runs.set(
      uid,
      runPod(pod).catch((error) => void (life.signal.aborted || onFailure(error))),
    );
  });

  return {
    ended,
    async stop() {
      life.abort();
      await Promise.all(runs.values());
    },
  };
}

function fieldOf({ metadata }: V1Pod, { name, valueFrom }: V1EnvVar): string | undefined {
  if (valueFrom === undefined) return undefined;
  const [, field, key] = /^metadata\.(\w+)(?:\['(.+)'\])?$/.exec(valueFrom.fieldRef?.fieldPath ?? "") ?? [];
  if (field === "labels" || field === "annotations") return metadata?.[field]?.[key!] ?? "";
  if (field === "name" || field === "namespace" || field === "uid") return metadata?.[field];
  throw new Error(`The stand-in cannot resolve the variable ${name}`);
}

/** Only what the container really mounts is mapped, so a manifest that forgets a mount fails here too. */
function localizer({ volumeMounts = [] }: V1Container, mounts: Record<string, string>) {
  const paths = volumeMounts
    .map(({ mountPath }) => mountPath)
    .filter((path) => path !== TOKEN_MOUNT)
    .sort((a, b) => b.length - a.length);
  const unmapped = paths.find((path) => mounts[path] === undefined);
  if (unmapped !== undefined) throw new Error(`No local folder is given for the mount ${unmapped}`);
  return (text: string) =>
    text.replace(/(?<=^|[\s="'])\/[^\s"']*/g, (path) => {
      const mount = paths.find((candidate) => path === candidate || path.startsWith(`${candidate}/`));
      return mount === undefined ? path : mounts[mount] + path.slice(mount.length);
    });
}
