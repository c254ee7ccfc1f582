import { clean as removeLeftovers } from "../../live/clean.js";
import { EXIT } from "../shared/exit-codes.js";
import { printJsonWithHeader } from "../../terminal/print.js";
import { credentialsOf } from "../shared/live-engine/options.js";
import type { CleanFlags } from "./flags.js";
import { sanitize } from "../../terminal/terminal.js";

export async function clean(flags: CleanFlags): Promise<number> {
  const { removed, failed } = await removeLeftovers({ natsUrl: flags.nats, credentials: credentialsOf(flags) });
  if (flags.json) printJsonWithHeader("clean", { removed, failed });
  else if (removed.length + failed.length === 0) console.log("Nothing was left behind.");
  else for (const what of removed) console.log(`Removed ${sanitize(what)}`);
  for (const problem of failed) console.error(sanitize(problem));
  return failed.length > 0 ? EXIT.couldNotRun : EXIT.pass;
}
