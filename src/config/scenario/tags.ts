// Choosing scenarios by the tags of their faults.
import { TAGS, type Tag } from "../../faults/fault.js";
import { faults } from "../../faults/index.js";
import { InputError } from "../../protocol/errors.js";
import { canonical, suggest } from "../../text/names.js";
import { quote } from "../../text/format.js";
import { check } from "../files/check-schema.js";
import { builtInNames } from "../files/open.js";
import { openAs } from "../file-kinds.js";
import { Problems } from "../files/problems.js";
import { isRecordedFile, recordedScenarioSchema } from "./recorded-schema.js";
import { scenarioSchema } from "./schema.js";

const MAX_SCENARIOS_LISTED = 3;

/** Each value may hold several tags, separated by commas. */
export function readTags(typed: string | readonly string[] = []): Tag[] {
  const words = [typed].flat().flatMap((text) => String(text).split(","));
  const tags = words.map((word) => {
    const tag = canonical(word, TAGS);
    if (tag === undefined) throw new InputError(`There is no tag ${quote(word.trim())}; ${suggest(word, TAGS)}`);
    return tag;
  });
  return [...new Set(tags)];
}

/** The tags of its faults. `source` is a built-in's name or a path. */
export function tagsOfScenario(source: string): Tag[] {
  const problems = new Problems();
  const { map } = problems.orThrow(openAs("scenario", source, problems));
  const entries = isRecordedFile(map)
    ? problems.orThrow(check(recordedScenarioSchema, map, problems)).incidents
    : problems.orThrow(check(scenarioSchema, map, problems)).faults;
  const names = (entries ?? []).flatMap((entry) => canonical(entry?.fault ?? "", Object.keys(faults)) ?? []);
  return TAGS.filter((tag) => names.some((name) => faults[name]?.tags?.includes(tag)));
}

/** The `sources` that have any of the tags. With no sources, all built-ins are searched. */
export function scenariosTagged(sources: readonly string[], tags: readonly Tag[]): string[] {
  const candidates = sources.length > 0 ? sources : builtInNames("scenario");
  const chosen = candidates.filter((source) => tagsOfScenario(source).some((tag) => tags.includes(tag)));
  if (chosen.length > 0) return chosen;
  const tagged = `a fault tagged ${tags.join(" or ")}`;
  if (sources.length === 0) throw new InputError(`No built-in scenario has ${tagged}; name a file of your own`);
  const named =
    sources.length > MAX_SCENARIOS_LISTED ? `these ${sources.length} scenarios` : sources.map(quote).join(" or ");
  throw new InputError(`Nothing in ${named} is ${tagged}; name no scenario to get every built-in that has one`);
}
