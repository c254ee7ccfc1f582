import { InputError } from "../../protocol/errors.js";
import type { Recording } from "./recording.js";
import { resolveAgent, findFirstDamage, type TranscriptEntry, readTranscript } from "./transcript.js";
import { formatClock } from "../../text/format.js";
import { printJsonWithHeader } from "../../terminal/print.js";
import { colors, sanitize } from "../../terminal/terminal.js";
import type { ReplayFlags } from "./flags.js";
import { parseTimeFlag } from "./time-flag.js";
import { TranscriptFormatter } from "./transcript-text.js";

export async function printTranscript(
  recording: Recording,
  requestedAgent: string,
  flags: ReplayFlags,
  signal: AbortSignal,
): Promise<void> {
  const agent = resolveAgent(recording, requestedAgent);
  const { scenario, seed, simulated_s } = recording.result;
  const damage = findFirstDamage(agent, recording);
  const from_s = flags.from === undefined ? 0 : parseTimeFlag("--from", flags.from);
  const defaultUntil_s = damage !== undefined && damage.until_s >= from_s ? damage.until_s : Infinity;
  const requestedUntil_s =
    flags.until === undefined
      ? defaultUntil_s
      : /^\s*end\s*$/i.test(flags.until)
        ? Infinity
        : parseTimeFlag("--until", flags.until);
  const until_s = Math.min(requestedUntil_s, simulated_s);
  if (from_s > until_s)
    throw new InputError(`The transcript ends at ${formatClock(until_s)}. Give --from an earlier moment.`);
  const span = { agent, from_s, until_s };

  if (flags.json) {
    const events: TranscriptEntry[] = [];
    await readTranscript(recording, span, (entry) => events.push(entry), signal);
    return printJsonWithHeader("transcript", { scenario, seed, ...span, damage_s: damage?.t ?? null, events });
  }
  console.log(
    `${colors.bold(sanitize(agent))} in ${sanitize(`${scenario}, seed ${seed}`)}, from ${formatClock(from_s)} to ${formatClock(until_s)}\n`,
  );
  const formatter = new TranscriptFormatter(damage);
  let entryCount = 0;
  const print = (entry: TranscriptEntry): void => {
    entryCount++;
    console.log(formatter.format(entry).join("\n"));
  };
  await readTranscript(recording, span, print, signal);
  const footer = [
    entryCount === 0 && "It took no step in this time.",
    damage
      ? `The damage, at ${formatClock(damage.t)}: ${sanitize(damage.description)}`
      : "No fault took hold of this agent, and none of its steps broke an expectation.",
    until_s < simulated_s && colors.dim("--until end shows the rest."),
    recording.status !== "complete" && `The record was cut short at ${formatClock(simulated_s)}.`,
  ];
  console.log(`\n${footer.filter(Boolean).join("\n")}`);
}
