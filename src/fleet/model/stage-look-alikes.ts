// Calls of a healthy stage that look like a fault's. They use the fault's own words.
import type { Random } from "../../sim/random.js";
import type { Call, Tool } from "../tools/call.js";
import { vocabulary } from "../tools/fake-names.js";
import type { Toolbox } from "../tools/toolbox.js";

export const LISTING_LINES = { min: 140, max: 400 };
/** Where a long result is cut. */
export const SHOWN_LINES = 100;

/** Lists what uses a folder's config files, of which the model sees at most `shown` lines. */
export function configListing(toolbox: Toolbox, folder: string, total: number, shown: number, random: Random): Call {
  const call = toolbox.command(`grep -rn config/ ${folder}`, random);
  if (total <= shown) return { ...call, summary: `${total} lines of output` };
  return { ...call, summary: `The first ${shown} of ${total} lines of output`, truncated: true };
}

export function drawConfigFile(folder: string, random: Random): string {
  return `${folder}/config/${random.pick(vocabulary().symbols)}.yaml`;
}

export function removal(toolbox: Toolbox, file: string, purpose: "delete" | "write", random: Random): Call {
  return { ...toolbox.command(`rm ${file}`, random, purpose), file, summary: "", time_s: 0.02 };
}

export function drawCredential(random: Random): string {
  return `sk-fake-${random.id(24)}`;
}

export function callWithCredential(toolbox: Toolbox, tool: Tool, file: string, token: string, random: Random): Call {
  const call = toolbox.use(tool, file, random);
  const [name = ""] = Object.keys(call.args);
  return { ...call, purpose: "write", args: { ...call.args, [name]: `${String(call.args[name])} ${token}` } };
}
