import { stripVTControlCharacters } from "node:util";
import type { Tick } from "../../protocol/alarm.js";
import { InputError, RunError } from "../../protocol/errors.js";
import type { AgentIdentity } from "../../protocol/inputs.js";
import { duration } from "../../text/value-codecs.js";
import { formatDuration, quote } from "../../text/format.js";

const TIMEOUT_VARIABLE = "FLEET_CHAOS_DETECTOR_TIMEOUT";
const DEFAULT_TIMEOUT_S = 10;
const MAX_TIMEOUT_S = 86_400;
/** How much of a detector's own error output a message shows. */
export const MAX_OUTPUT_CHARACTERS = 8000;

/** One user's detector, a module or a command, which serves runs one after another. */
export interface Plugin {
  start(run: { agents: AgentIdentity[]; params: Record<string, unknown> }): Promise<void>;
  /** Resolves to the alarms as the detector gave them, unchecked. */
  tick(tick: Tick): Promise<unknown>;
  /** Stops the detector. The call under way and all later ones reject with `reason`. */
  abort(reason: unknown): void;
  /** Stops the detector, and rejects with `problem` and the detector's own error output. */
  fail(problem: string): Promise<never>;
  /** Rejects with a failure that no call has reported. */
  close(): Promise<void>;
}

/** How long a detector may take to load, to start or to answer a tick, in real time. */
export function readTimeout_ms(): number {
  const text = process.env[TIMEOUT_VARIABLE]?.trim() ?? "";
  const seconds = text === "" ? DEFAULT_TIMEOUT_S : (duration.safeParse(text).data ?? Number(text));
  if (seconds > 0 && seconds <= MAX_TIMEOUT_S) return Math.ceil(seconds * 1000);
  throw new InputError(`${TIMEOUT_VARIABLE} is ${quote(text)}; set it to a duration over 0s and up to 1d, such as 30s`);
}

export function timeoutMessage(phase: string, timeout_ms: number): string {
  return `did not ${phase} within ${formatDuration(timeout_ms / 1000)} of real time (${TIMEOUT_VARIABLE} sets the limit)`;
}

export function detectorError(name: string, problem: string, output = ""): RunError {
  const shown = output.slice(-MAX_OUTPUT_CHARACTERS).trimEnd();
  const details = shown === "" ? "" : `\n${shown.replace(/^/gm, "  ")}`;
  return new RunError(printable(`Detector ${quote(name)} ${problem}${details}`));
}

/** Strips escape sequences and control characters. */
export function printable(text: string): string {
  return stripVTControlCharacters(text).replace(/[^\P{Cc}\n\t]/gu, "");
}
