import type { RunFlags } from "../shared/engine-flag-types.js";

export interface GamedayFlags extends Omit<RunFlags, "seed" | "engine"> {
  seed?: number;
  incidents?: number;
  duration?: string;
  wait?: boolean;
  exitAtEnd?: boolean;
  listen: string;
  port?: number;
}

export interface InspectFlags {
  join?: string;
  json?: boolean;
}

export interface ActFlags {
  join?: string;
  name?: string;
}
