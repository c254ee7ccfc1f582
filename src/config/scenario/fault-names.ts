// An entry of `faults` goes by its id, or else by its fault's name.
import { fold } from "../../text/names.js";

export interface NamedEntry {
  id?: string;
  fault?: string;
}

export function namesOf(entries: NamedEntry[]): string[] {
  return [...new Set(entries.flatMap(({ id, fault }) => [id ?? [], fault ?? []].flat()))];
}

export function positionsOf(name: string, entries: NamedEntry[]): number[] {
  const by = (key: keyof NamedEntry): number[] =>
    entries.flatMap((entry, position) => (fold(entry[key] ?? "") === fold(name) ? [position] : []));
  const byId = by("id");
  return byId.length > 0 ? byId : by("fault");
}
