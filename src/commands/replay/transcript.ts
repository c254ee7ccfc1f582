// Reads one agent's transcript from a record.
import { agentName } from "../../config/fleet/agents.js";
import { InputError } from "../../protocol/errors.js";
import type { RecordEvent } from "../../protocol/record.js";
import type { RemedyEvent, StepEvent } from "../../protocol/telemetry.js";
import { canonical, suggest } from "../../text/names.js";
import { quote } from "../../text/format.js";
import { readRecord } from "../../storage/record-reader.js";
import type { Recording } from "./recording.js";

/** How long a transcript goes on after an onset, whose symptoms take a few steps to show. */
const AFTER_ONSET_S = 60;

export type TranscriptEntry = StepEvent | RemedyEvent;

export interface FirstDamage {
  t: number;
  /** One sentence that says what went wrong. */
  description: string;
  /** The step that broke a trajectory expectation. */
  step?: StepEvent;
  /** Where a transcript ends by default. */
  until_s: number;
}

export function resolveAgent({ header }: Recording, requested: string): string {
  const names = header.fleet.agents.map(({ name }) => name);
  const name = canonical(agentName(requested), names);
  if (name === undefined)
    throw new InputError(`The run has no agent ${quote(requested)}; ${suggest(requested, names)}`);
  return name;
}

/** The agent's first step that broke a trajectory expectation, or else its first onset. */
export function findFirstDamage(agent: string, { result, tracker }: Recording): FirstDamage | undefined {
  const [breach] = (result.trajectory ?? [])
    .flatMap(({ broken, expectation, sentence, steps }): FirstDamage[] => {
      const step = broken ? steps?.findLast((each) => each.agent === agent) : undefined;
      return step ? [{ t: step.t, description: sentence ?? `It broke "${expectation}".`, step, until_s: step.t }] : [];
    })
    .sort((a, b) => a.t - b.t);
  const [onset] = tracker
    .incidentsOf(agent)
    .flatMap(({ fault, onsetAt: t }) =>
      t === undefined ? [] : { t, description: `${fault} took hold.`, until_s: t + AFTER_ONSET_S },
    )
    .sort((a, b) => a.t - b.t);
  return breach ?? onset;
}

/** Calls `onEntry` for each of the agent's steps and each remedy applied to it, in order. */
export async function readTranscript(
  { path }: Recording,
  span: { agent: string; from_s: number; until_s: number },
  onEntry: (entry: TranscriptEntry) => void,
  signal?: AbortSignal,
): Promise<void> {
  const add = (event: RecordEvent): void => {
    if (event.type !== "step" && !(event.type === "remedy" && event.result === "applied")) return;
    if (event.agent === span.agent && event.t >= span.from_s && event.t <= span.until_s) onEntry(event);
  };
  await readRecord(path, () => ({ add }), signal);
}
