export interface NatsFlags {
  nats?: string;
  natsCreds?: string;
  natsNkey?: string;
  natsCa?: string;
  natsCert?: string;
  natsKey?: string;
}

export interface RunFlags extends NatsFlags {
  seed: number;
  watchdog?: string;
  fleet?: string;
  set?: string[];
  engine?: "live" | "embedded";
  speed?: number;
  natsPort?: number;
  prefix?: string;
  cluster?: "kind" | "local" | "embedded";
  kubeconfig?: string;
  out?: string;
  json?: boolean;
}

/** Before the scenario has had its say on the seed. */
export type GivenRunFlags = Partial<RunFlags>;
