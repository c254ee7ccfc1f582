export interface CalibrateFlags {
  contextWindow?: number;
  out?: string;
  json?: boolean;
}

export interface ScanFlags extends CalibrateFlags {
  watchdog?: string;
  baseline?: string;
  set?: string[];
}
