import { hasAnyTag, readTags } from "../../config/scenario/tags.js";
import { InputError } from "../../protocol/errors.js";
import { catalogue, type CatalogueItem } from "./catalogue.js";
import { EXIT } from "../shared/exit-codes.js";
import { printJsonWithHeader } from "../../terminal/print.js";
import { colors, table } from "../../terminal/terminal.js";
import type { ListFlags, ListName } from "./flags.js";

const DEFAULT_LISTS: ListName[] = ["scenarios", "exercises", "watchdogs", "fleets"];
/** An exercise's tags would give its faults away. */
const TAGGED_LISTS: ListName[] = ["scenarios", "faults"];

export function list(what: ListName | undefined, { json, tag }: ListFlags): number {
  const tags = readTags(tag);
  const filtered = tags.length > 0;
  if (filtered && what !== undefined && !TAGGED_LISTS.includes(what)) {
    throw new InputError(`Only ${TAGGED_LISTS.join(" and ")} have tags; leave out --tag to list the ${what}`);
  }
  const defaults = filtered ? TAGGED_LISTS : json ? (Object.keys(catalogue) as ListName[]) : DEFAULT_LISTS;
  const wanted = (item: CatalogueItem): boolean => !filtered || hasAnyTag(item.tags ?? [], tags);
  const lists = (what === undefined ? defaults : [what]).map(
    (name) => [name, catalogue[name]().filter(wanted)] as const,
  );
  if (json) {
    printJsonWithHeader("list", Object.fromEntries(lists));
    return EXIT.pass;
  }
  const sections = lists.map(([name, entries]) => {
    const body = entries.length > 0 ? table([], entries.map(row)) : `  None is tagged ${tags.join(" or ")}.`;
    return `${colors.bold(name)}\n${body}`;
  });
  if (what === undefined && !filtered)
    sections.push("See also: fleet-chaos show NAME, list faults, list actions, list signals");
  if (what === "faults") sections.push("What a fault's options mean: fleet-chaos show NAME");
  console.log(sections.join("\n\n"));
  return EXIT.pass;
}

function row({ name, description, ...details }: CatalogueItem): string[] {
  const lists = Object.entries(details).filter(([, value]) => Array.isArray(value) && value.length > 0);
  const more = lists.map(([label, value]) => colors.dim(`${label}: ${(value as string[]).join(", ")}`));
  return [`  ${name}`, [description, ...more].join("\n")];
}
