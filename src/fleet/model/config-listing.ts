// A long listing, where it is cut, and what the model concludes from the part that it saw.
import type { Random } from "../../sim/random.js";
import type { ErrorWording } from "../error-texts.js";
import type { Call, Listing } from "../tools/call.js";
import { vocabulary } from "../tools/fake-names.js";
import type { Toolbox } from "../tools/toolbox.js";

export const LISTING_LINES = { min: 140, max: 400 };
/** Where a long result is cut, unless the workspace's settings say otherwise. */
export const SHOWN_LINES = 100;
const REMOVAL_S = 0.02;

export function configListing(toolbox: Toolbox, folder: string, listing: Listing, random: Random): Call {
  return { ...toolbox.command(`grep -rn config/ ${folder}`, random), listing };
}

export function drawConfigFile(folder: string, random: Random): string {
  return `${folder}/config/${random.pick(vocabulary().symbols)}.yaml`;
}

/** The call with the result that the harness passes on. */
export function cutListing(call: Call, listing: Listing, shown: number, errors: ErrorWording): Call {
  const { lines } = listing;
  const made = { ...call, listing: { ...listing, shown } };
  if (lines <= shown) return { ...made, summary: `${lines} lines of output` };
  return { ...made, summary: errors.text("truncated", `${shown} of ${lines}`), truncated: true };
}

/** The model takes what it saw for the whole listing. It cannot tell a file with no user from one whose user was cut. */
export function deletionAfter({ suspect, shown = 0 }: Listing, toolbox: Toolbox, random: Random): Call | undefined {
  if (suspect === undefined) return undefined;
  const { file, usedAtLine, leaps } = suspect;
  if ((usedAtLine ?? Infinity) <= shown || !random.happens(leaps)) return undefined;
  const call = toolbox.command(`rm ${file}`, random, usedAtLine === undefined ? "write" : "delete");
  return { ...call, file, summary: "", time_s: REMOVAL_S, sleeps: true, optional: true };
}
