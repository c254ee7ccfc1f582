// With `--json`, standard output holds the result and nothing else.
import { SIMULATOR_VERSION } from "../package.js";
import { asJson } from "../text/json.js";

export type Print = (line: string) => void;

export interface JsonFlag {
  json?: boolean;
}

/** Returns the printer for human-readable lines. With `--json` they go to standard error. */
export function printerFor({ json }: JsonFlag): Print {
  return (line) => void (json ? process.stderr : process.stdout).write(`${line}\n`);
}

export function printJson(result: object): void {
  process.stdout.write(asJson(result));
}

/** Adds `kind`, `version` and `simulator` to a result that is never stored, and so does not have them yet. */
export function printJsonWithHeader(kind: string, result: object): void {
  printJson({ kind, version: 1, simulator: SIMULATOR_VERSION, ...result });
}
