export interface ReplayFlags {
  from?: string;
  until?: string;
  watchdog?: string;
  recordedWatchdog?: string[];
  fleet?: string;
  set?: string[];
  forks?: number;
  draws?: number;
  agent?: string;
  saveScenario?: string;
  out?: string;
  json?: boolean;
}
