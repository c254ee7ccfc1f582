import { clean as removeLeftovers } from "../../engine/clean.js";
import { EXIT } from "../perform.js";
import { type JsonFlag, printAnswer } from "../print.js";
import { credentialsOf } from "../run/choose-engine.js";
import type { NatsFlags } from "../run/flags.js";
import { plain } from "../terminal.js";

export async function clean(flags: NatsFlags & JsonFlag): Promise<number> {
  const { removed, failed } = await removeLeftovers({ natsUrl: flags.nats, credentials: credentialsOf(flags) });
  if (flags.json) printAnswer("clean", { removed, failed });
  else if (removed.length + failed.length === 0) console.log("Nothing was left behind.");
  else for (const what of removed) console.log(`Removed ${plain(what)}`);
  for (const problem of failed) console.error(plain(problem));
  return failed.length > 0 ? EXIT.couldNotRun : EXIT.pass;
}
