// Whether a fork's changes can take effect in the middle of a run.
import { InputError } from "../../protocol/errors.js";
import { type Inputs, OWN_SECTIONS, type ScenarioFault } from "../../protocol/inputs.js";
import { formatDuration } from "../../text/format.js";
import type { Change } from "../../config/diff.js";
import type { Recording } from "./recording.js";

/** Settings that a run reads only at its start, each with the reason that the user is given. */
const FIXED_SETTINGS: [RegExp, string][] = [
  [/^scenario\.(seed|duration|horizon)\b/, "a run's seed and length are set when it starts"],
  [/^fleet\.(agents|roles|tools|restricted)\b/, "the agents start with their roles, tools and permissions"],
  [/^fleet\.tasks\.(length|load|backlog)\b/, "the flow of tasks is laid out when the run starts"],
  [/^fleet\.context\.window\b/, "the agents start with their context window"],
  [/^fleet\.look_alikes\.\w+\.every\b/, "the rest of the company keeps the pace that it started with"],
];

const HOLDER_OF_OWN_SETTINGS = new RegExp(`^fleet\\.(agents|roles)\\.[^.]+(?=\\.(${OWN_SECTIONS.join("|")})\\b)`);

/** When the fault entry was first injected, or had its first onset, if that was before `before_s`. */
export function findFirstTime(
  type: "injection" | "onset",
  entry: number,
  { tracker }: Recording,
  before_s: number,
): number | undefined {
  const ofEntry = <Item extends { entry: number }>(items: Item[]): Item[] =>
    items.filter((item) => item.entry === entry);
  const first = Math.min(
    ...ofEntry(tracker.incidents).map(
      ({ injection, onsetAt }) => (type === "onset" ? onsetAt : injection?.t) ?? Infinity,
    ),
    // A fault that only hides telemetry has its onset at its injection.
    ...ofEntry(tracker.interferences).map(({ from }) => from),
  );
  return first < before_s ? first : undefined;
}

/** An added fault that has no `at` is due at the time of the fork. */
export function scheduleAddedFaults(before: Inputs, after: Inputs, from_s: number): void {
  for (const entry of after.scenario.faults.slice(before.scenario.faults.length)) {
    if (entry.at?.max === 0) entry.at = { min: from_s, max: from_s };
  }
}

export function checkChanges(changes: Change[], after: Inputs, recording: Recording, from_s: number): void {
  const problems = changes.flatMap(({ path }) => {
    const [, position, key = ""] = /^scenario\.faults\.(\d+)\.?(with\.mode|definition\.\w+|\w*)/.exec(path) ?? [];
    const entry = after.scenario.faults[Number(position)];
    if (entry !== undefined) {
      const problem = findFaultProblem(entry, Number(position), key, recording, from_s);
      // A file has a fault's definition under `fault`.
      const written = key.replace("definition", "fault");
      return problem === undefined ? [] : `scenario.faults.${position}${written && `.${written}`} ${problem}.`;
    }
    // What holds for the fleet's settings holds for a role's and an agent's own.
    const holder = HOLDER_OF_OWN_SETTINGS.exec(path)?.[0] ?? "fleet";
    const asFleet = path.replace(holder, "fleet");
    const [pattern, why] = FIXED_SETTINGS.find(([fixed]) => fixed.test(asFleet)) ?? [];
    const fixed = pattern?.exec(asFleet)?.[0].replace("fleet", holder);
    return fixed === undefined ? [] : `${fixed} cannot change in mid-run: ${why}. Change it in a new run.`;
  });
  if (after.watchdog.kind === "external") problems.push("An external watchdog needs a live run.");
  if (problems.length > 0) throw new InputError([...new Set(problems)].join("\n"));
}

/** `key` is what changes in the entry, and is empty for an entry that is added. */
function findFaultProblem(
  entry: ScenarioFault,
  position: number,
  key: string,
  recording: Recording,
  from_s: number,
): string | undefined {
  const moment = formatDuration(from_s);
  if (key === "") {
    if (from_s >= recording.header.scenario.duration)
      return `cannot be added at ${moment}, after the scenario's duration`;
    if (entry.at && entry.at.min < from_s) return `would fall due before the fork: give it an at of ${moment} or later`;
    const onset_s = entry.after && findFirstTime("onset", entry.after.entry, recording, from_s);
    return onset_s === undefined
      ? undefined
      : `follows an onset at ${formatDuration(onset_s)}, before the fork: give it an at`;
  }
  if (key === "removed" || key === "expect") return undefined;
  if (entry.removed) return "cannot change, since an earlier fork removed that fault";
  if (/^(fault|agent|at|after|definition(\.(name|calls|turns))?)$/.test(key)) {
    return `cannot change in mid-run: the fault is planted when the run starts. Remove it with --set scenario.faults.${position}=null, and add another`;
  }
  const injected_s = key === "with" ? undefined : findFirstTime("injection", position, recording, from_s);
  if (injected_s === undefined) return undefined;
  return `cannot change at ${moment}: ${entry.fault} was injected at ${formatDuration(injected_s)}. Fork before that`;
}
