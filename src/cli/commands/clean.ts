import { clean as removeLeftovers } from "../../engine/clean.js";
import { SIMULATOR_VERSION } from "../../package.js";
import { EXIT } from "../perform.js";
import { credentialsOf } from "../run/choose-engine.js";
import type { NatsFlags } from "../run/flags.js";
import { plain } from "../terminal.js";

export async function clean(flags: NatsFlags & { json?: boolean }): Promise<number> {
  const { removed, failed } = await removeLeftovers({ natsUrl: flags.nats, credentials: credentialsOf(flags) });
  const result = { kind: "clean", version: 1, simulator: SIMULATOR_VERSION, removed, failed };
  if (flags.json) console.log(JSON.stringify(result, null, 2));
  else if (removed.length + failed.length === 0) console.log("Nothing was left behind.");
  else for (const what of removed) console.log(`Removed ${plain(what)}`);
  for (const problem of failed) console.error(plain(problem));
  return failed.length > 0 ? EXIT.couldNotRun : EXIT.pass;
}
