// Choosing scenarios by their own tags and those of their faults.
import { TAGS } from "../../faults/fault.js";
import { faults } from "../../faults/index.js";
import { InputError } from "../../protocol/errors.js";
import { canonical, normalizeName, suggest } from "../../text/names.js";
import { quote } from "../../text/format.js";
import { resolveFaults } from "../fault/fault-key.js";
import { find } from "../files/tree.js";
import { check } from "../files/check-schema.js";
import { builtInNames } from "../files/open.js";
import { openAs } from "../file-kinds.js";
import { Problems } from "../files/problems.js";
import { isRecordedFile, recordedScenarioSchema } from "./recorded-schema.js";
import { scenarioSchema } from "./schema.js";

const MAX_SCENARIOS_LISTED = 3;

/** Each value may hold several tags, separated by commas. A tag must be known from a built-in or one of `sources`. */
export function readTags(typed: string | readonly string[] = [], sources: readonly string[] = []): string[] {
  const words = [typed].flat().flatMap((text) => String(text).split(","));
  if (words.length === 0) return [];
  const known = distinct([...TAGS, ...[...builtInNames("scenario"), ...sources].flatMap(tagsOfScenario)]);
  const tags = words.map((word) => {
    const tag = canonical(word, known);
    if (tag === undefined) throw new InputError(`There is no tag ${quote(word.trim())}; ${suggest(word, known)}`);
    return tag;
  });
  return distinct(tags);
}

/** The tags of its faults, and then its own. `source` is a built-in's name or a path. */
export function tagsOfScenario(source: string): string[] {
  const { names, tags } = readFaultsAndTags(source);
  const ofFaults = TAGS.filter((tag) => names.some((name) => faults[name]?.tags?.includes(tag)));
  return distinct([...ofFaults, ...tags]);
}

/** The built-in faults that it has. */
export function faultsOfScenario(source: string): string[] {
  return readFaultsAndTags(source).names;
}

function readFaultsAndTags(source: string): { names: string[]; tags: string[] } {
  const problems = new Problems();
  const { map } = problems.orThrow(openAs("scenario", source, problems));
  const draft = problems.orThrow(check(isRecordedFile(map) ? recordedScenarioSchema : scenarioSchema, map, problems));
  const labels = "incidents" in draft ? (draft.incidents ?? []) : [];
  const entries = [...labels, ...problems.orThrow(resolveFaults(find(map, "faults"), problems))];
  const names = entries.flatMap((entry) => canonical(entry?.fault ?? "", Object.keys(faults)) ?? []);
  return { names, tags: (draft.tags ?? []).flatMap((tag) => tag ?? []) };
}

export function hasAnyTag(own: readonly string[], wanted: readonly string[]): boolean {
  return wanted.some((tag) => canonical(tag, own) !== undefined);
}

/** The `sources` that have any of the tags. With no sources, all built-ins are searched. */
export function scenariosTagged(sources: readonly string[], tags: readonly string[]): string[] {
  const candidates = sources.length > 0 ? sources : builtInNames("scenario");
  const chosen = candidates.filter((source) => hasAnyTag(tagsOfScenario(source), tags));
  if (chosen.length > 0) return chosen;
  const tagged = `tagged ${tags.join(" or ")}`;
  if (sources.length === 0) throw new InputError(`No built-in scenario is ${tagged}; name a file of your own`);
  const named =
    sources.length > MAX_SCENARIOS_LISTED ? `these ${sources.length} scenarios` : sources.map(quote).join(" or ");
  throw new InputError(`Nothing in ${named} is ${tagged}; name no scenario to get every built-in that is`);
}

/** Keeps the first spelling of each tag. */
function distinct(tags: readonly string[]): string[] {
  const byName = new Map<string, string>();
  for (const tag of tags) if (!byName.has(normalizeName(tag))) byName.set(normalizeName(tag), tag);
  return [...byName.values()];
}
