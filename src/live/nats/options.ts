/** Paths of files. */
export interface NatsCredentials {
  credsFile?: string;
  nkeyFile?: string;
  tlsCa?: string;
  tlsCert?: string;
  tlsKey?: string;
}

export interface NatsOptions {
  /** `local`, `docker` or a URL. */
  nats: string | URL;
  /** For a server that we start. By default any free one. */
  port?: number;
  prefix?: string;
  credentials?: NatsCredentials;
}
