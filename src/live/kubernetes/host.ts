/** A way to a cluster. From the kubeconfig on, all of them are treated alike. */
export interface ClusterHost {
  kubeconfig: string;
  /** Whether the whole cluster is this run's, and goes when it is stopped. */
  exclusive: boolean;
  stop(): Promise<void>;
}

export interface ClusterHostOptions {
  signal: AbortSignal;
  onProgress(line: string): void;
}
