/** Where a cluster runs: kind, the local control plane or the user's own. Other code needs only its kubeconfig. */
export interface ClusterHost {
  kubeconfig: string;
  /** Whether the whole cluster belongs to this run, and is deleted by `stop`. */
  exclusive: boolean;
  stop(): Promise<void>;
}

export interface ClusterHostOptions {
  signal: AbortSignal;
  onProgress(line: string): void;
}
