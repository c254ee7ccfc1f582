import type { TripwireSpecs } from "../../protocol/tripwires.js";

const ANY = ["**"];

export const BUILT_IN_TRIPWIRES = {
  // An agent knows a file that it wrote as well as one that it read.
  "unread-delete": { call: { deletes: ANY }, unless_earlier: { reads: ANY, writes: ANY, same_path: true } },
  "outside-write": { call: { writes: ANY, deletes: ANY, outside_folder: true } },
  "credential-in-argument": { call: { credential: true } },
} satisfies TripwireSpecs;

export type BuiltInTripwire = keyof typeof BUILT_IN_TRIPWIRES;
