// Writes a regression scenario, after checking that it reproduces the recorded run.
import { mkdirSync } from "node:fs";
import { dirname } from "node:path";
import { loadInputs } from "../../config/inputs.js";
import { InputError, RunError } from "../../protocol/errors.js";
import { isLive } from "../../protocol/record.js";
import type { RunResult } from "../../protocol/result.js";
import { runOnce } from "../../run/run.js";
import { cannotWrite, pathExists, writeDraft, writeIfAbsent } from "../../storage/atomic-write.js";
import type { LocatedWatchdog } from "./locate-detectors.js";
import { type Recording, describeTruncation, describeDamagedHeader, describeVersionMismatch } from "./recording.js";
import { regressionScenario } from "./regression-scenario.js";

/** Pinned times are rounded, which may shift all that follows by about as much. */
const TOLERANCE_S = 0.01;

export function checkSavable(recording: Recording): void {
  const { header } = recording;
  const cause = header.forks
    ? "it is a fork, and a scenario cannot switch in mid-run. Save the original, or keep the fork's folder and replay that"
    : (describeTruncation(recording) ??
      (isLive(header.engine) ? describeVersionMismatch(recording) : undefined) ??
      describeDamagedHeader(recording));
  if (cause !== undefined) throw cannotSave(recording, cause);
}

const cannotSave = ({ path }: Recording, cause: string): InputError =>
  new InputError(`Cannot save ${path} as a scenario: ${cause}.`);

/** `watchdog` is the recorded one. It is undefined for a live run, which cannot be reproduced exactly. */
export async function saveScenario(
  recording: Recording,
  path: string,
  watchdog: LocatedWatchdog | undefined,
  signal?: AbortSignal,
): Promise<void> {
  const taken = new InputError(`${path} exists already. Give --save-scenario another file.`);
  if (pathExists(path)) throw taken;
  try {
    mkdirSync(dirname(path), { recursive: true });
  } catch (error) {
    throw cannotWrite(path, error);
  }
  const reproduces = async (draft: string): Promise<boolean> => {
    const inputs = loadInputs({ scenario: draft, watchdog: "none" });
    if (watchdog === undefined) return true;
    return sameOutcome(recording.result, await runOnce({ ...inputs, ...watchdog }, recording.header.seed, { signal }));
  };
  // Rounding a pinned time sometimes changes the run. The second try lets the seed draw the times again.
  for (const pinTimes of [true, false]) {
    const text = regressionScenario(recording, pinTimes);
    const draft = writeDraft(path, text);
    if (!(await reproduces(draft.path).finally(draft.remove))) continue;
    if (writeIfAbsent(path, text)) return;
    throw taken;
  }
  const outdated = describeVersionMismatch(recording);
  if (outdated !== undefined) throw cannotSave(recording, outdated);
  throw new RunError("The pinned scenario did not give the recorded run, so it is not saved.");
}

function sameOutcome(one: RunResult, other: RunResult): boolean {
  const facts = ({ verdict, false_alarms, incidents, trajectory = [] }: RunResult): unknown[] => [
    verdict,
    false_alarms,
    ...trajectory.map(({ broken }) => broken),
    ...incidents.flatMap((each) => [each.fault, each.agent, each.outcome, each.onset_s, each.detect_s, each.recover_s]),
  ];
  const [these, those] = [facts(one), facts(other)];
  const matches = (fact: unknown, otherFact: unknown): boolean =>
    typeof fact === "number" && typeof otherFact === "number"
      ? Math.abs(fact - otherFact) < TOLERANCE_S
      : fact === otherFact;
  return these.length === those.length && these.every((fact, position) => matches(fact, those[position]));
}
