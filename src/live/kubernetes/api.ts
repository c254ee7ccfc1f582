import { readFileSync } from "node:fs";
import { Agent } from "node:http";
import { dirname } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import {
  ApiException,
  AppsV1Api,
  AuthorizationV1Api,
  CoreV1Api,
  createConfiguration,
  KubeConfig,
  type KubernetesObject,
  PatchStrategy,
  type RequestContext,
  ServerConfiguration,
  setHeaderOptions,
  StorageV1Api,
  VersionApi,
  Watch,
} from "@kubernetes/client-node";
import { InputError, messageOf, RunError } from "../../protocol/errors.js";
import { startTimeout } from "../timeout.js";

const REQUEST_TIMEOUT_MS = 5000;
/** An apiserver that fails every request for this long is taken to be dead. */
const MAX_OUTAGE_MS = 4000;
const RETRY_AFTER_MS = 200;
/** Otherwise a watch waits for the apiserver's cache to reach etcd's last write, which older etcds never report. */
const FROM_CACHE = { resourceVersion: "0" };

export const MERGE_PATCH = setHeaderOptions("Content-Type", PatchStrategy.MergePatch);

/** Reads only the given file, never the default kubeconfig or KUBECONFIG. */
export function readKubeconfig(path: string, context?: string): KubeConfig {
  const config = new KubeConfig();
  try {
    config.loadFromString(readFileSync(path, "utf8").trim() || "{}");
    config.makePathsAbsolute(dirname(path));
  } catch (error) {
    // Only the first line is shown: the rest of a YAML error quotes the file, which holds credentials.
    throw new InputError(`Cannot read the kubeconfig ${path}: ${messageOf(error).split("\n")[0]}`);
  }
  if (context !== undefined) config.setCurrentContext(context);
  if (!URL.canParse(config.getCurrentCluster()?.server ?? "")) {
    throw new InputError(
      `The kubeconfig ${path} has no current context that leads to a server's URL. ` +
        `Choose one with: kubectl --kubeconfig ${path} config use-context NAME`,
    );
  }
  return config;
}

/** The client's APIs, with a deadline on every request. When `signal` aborts, all requests and watches end. */
export class KubernetesApi {
  readonly core: CoreV1Api;
  readonly apps: AppsV1Api;
  readonly storage: StorageV1Api;
  readonly authorization: AuthorizationV1Api;
  readonly version: VersionApi;
  /** Host and port. */
  readonly address: string;

  constructor(
    readonly config: KubeConfig,
    readonly signal: AbortSignal,
  ) {
    const server = config.getCurrentCluster()?.server ?? "";
    this.address = new URL(server).host;
    const pre = (request: RequestContext): Promise<RequestContext> => {
      // AbortSignal.timeout is unsafe here: inside AbortSignal.any, Node 20 may garbage-collect it before it fires.
      const deadline = new AbortController();
      setTimeout(() => deadline.abort(), REQUEST_TIMEOUT_MS).unref();
      request.setSignal(AbortSignal.any([signal, deadline.signal]));
      return Promise.resolve(request);
    };
    const configuration = createConfiguration({
      baseServer: new ServerConfiguration(server, {}),
      authMethods: { default: config },
      promiseMiddleware: [{ pre, post: (response) => Promise.resolve(response) }],
    });
    this.core = new CoreV1Api(configuration);
    this.apps = new AppsV1Api(configuration);
    this.storage = new StorageV1Api(configuration);
    this.authorization = new AuthorizationV1Api(configuration);
    this.version = new VersionApi(configuration);
  }

  /**
   * Retries `request` through a short outage, so it must be idempotent. Returns undefined if the response's status is
   * in `tolerated`, and throws a RunError that starts "Cannot `purpose`" for any other failure.
   */
  call<T>(purpose: string, request: () => Promise<T>): Promise<T>;
  call<T>(purpose: string, request: () => Promise<T>, tolerated: number[]): Promise<T | undefined>;
  async call<T>(purpose: string, request: () => Promise<T>, tolerated: number[] = []): Promise<T | undefined> {
    let cancelTimeout: (() => void) | undefined;
    let isDead = false;
    try {
      for (; ; await this.pause(RETRY_AFTER_MS)) {
        try {
          return await request();
        } catch (error) {
          this.signal.throwIfAborted();
          const status = error instanceof ApiException ? error.code : undefined;
          if (status !== undefined && tolerated.includes(status)) return undefined;
          if (status !== undefined && status < 500 && status !== 429) {
            throw new RunError(`Cannot ${purpose}: Kubernetes at ${this.address} refused: ${describeFailure(error)}`);
          }
          cancelTimeout ??= startTimeout(MAX_OUTAGE_MS, () => (isDead = true));
          if (!isDead) continue;
          throw new RunError(
            `Cannot ${purpose}: the Kubernetes apiserver at ${this.address} does not answer (${describeFailure(error)}).`,
          );
        }
      }
    } finally {
      cancelTimeout?.();
    }
  }

  /** Sleeps. On abort it throws the signal's reason instead of the timer's AbortError. */
  async pause(duration_ms: number): Promise<void> {
    await sleep(duration_ms, undefined, { signal: this.signal }).catch(() => this.signal.throwIfAborted());
  }

  /** Reconnects when dropped. Each connection first lists every object, so only deletions in the gap are missed. */
  watch<T extends KubernetesObject>(
    path: string,
    onObject: (object: T, deleted: boolean) => void,
    onDrop?: () => void,
  ): void {
    // Watch gives no way to abort until the server has answered, so its sockets are closed through their agent.
    let agent: unknown;
    const config = Object.create(this.config) as KubeConfig;
    config.applyToFetchOptions = async (options) => {
      const applied = await this.config.applyToFetchOptions(options);
      this.signal.throwIfAborted();
      agent = applied.agent;
      return applied;
    };
    this.signal.addEventListener("abort", () => agent instanceof Agent && agent.destroy(), { once: true });

    const onEvent = (type: string, object: T): void => {
      if (type !== "ERROR" && !this.signal.aborted) onObject(object, type === "DELETED");
    };
    const reconnect = (): void => {
      if (this.signal.aborted) return;
      onDrop?.();
      setTimeout(connect, RETRY_AFTER_MS).unref();
    };
    const connect = (): void => void new Watch(config).watch(path, FROM_CACHE, onEvent, reconnect).catch(reconnect);
    connect();
  }
}

function describeFailure(error: unknown): string {
  if (!(error instanceof ApiException)) {
    return error instanceof Error && error.name === "AbortError" ? "timed out" : messageOf(error);
  }
  if (error.code === 401) return "the kubeconfig's credentials are wrong or have expired";
  try {
    return (JSON.parse(error.body as string) as { message?: string }).message ?? `status ${error.code}`;
  } catch {
    // The body is a proxy's error page, or is empty.
    return `status ${error.code}`;
  }
}
