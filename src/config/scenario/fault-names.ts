// An entry of `faults` is referred to by its id, or else by its fault's name.
import { normalizeName } from "../../text/names.js";

export interface NamedFault {
  id?: string;
  fault?: string;
}

export function faultNames(entries: NamedFault[]): string[] {
  return [...new Set(entries.flatMap(({ id, fault }) => [id ?? [], fault ?? []].flat()))];
}

export function faultPositions(name: string, entries: NamedFault[]): number[] {
  const by = (key: keyof NamedFault): number[] =>
    entries.flatMap((entry, position) => (normalizeName(entry[key] ?? "") === normalizeName(name) ? [position] : []));
  const byId = by("id");
  return byId.length > 0 ? byId : by("fault");
}
