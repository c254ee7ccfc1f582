import { SIMULATOR_VERSION } from "../../package.js";
import { catalogue, type Entry } from "../../run/catalogue.js";
import { EXIT } from "../perform.js";
import { colors, table } from "../terminal.js";

type ListName = keyof typeof catalogue;

const FIRST_LOOK: ListName[] = ["scenarios", "exercises", "watchdogs", "fleets"];

export function list(what: ListName | undefined, { json }: { json?: boolean }): number {
  const names = what !== undefined ? [what] : json ? (Object.keys(catalogue) as ListName[]) : FIRST_LOOK;
  const lists = names.map((name) => [name, catalogue[name]()] as const);
  if (json) {
    const result = { kind: "list", version: 1, simulator: SIMULATOR_VERSION, ...Object.fromEntries(lists) };
    console.log(JSON.stringify(result, null, 2));
    return EXIT.pass;
  }
  const sections = lists.map(([name, entries]) => `${colors.bold(name)}\n${table([], entries.map(row))}`);
  if (what === undefined) sections.push("See also: fleet-chaos list faults, list actions, list signals");
  console.log(sections.join("\n\n"));
  return EXIT.pass;
}

function row({ name, description, ...details }: Entry): string[] {
  const lists = Object.entries(details).filter(([, value]) => Array.isArray(value) && value.length > 0);
  const more = lists.map(([label, value]) => colors.dim(`${label}: ${(value as string[]).join(", ")}`));
  return [`  ${name}`, [description, ...more].join("\n")];
}
