import { conductSweep, planSweep } from "../../study/sweep.js";
import { EXIT } from "../perform.js";
import type { SweepFlags } from "../study/flags.js";
import { performStudy } from "../study/perform.js";
import { describeSweep, openSweep } from "../study/sweep-text.js";

export async function sweep(scenarios: string[], flags: SweepFlags, signal: AbortSignal): Promise<number> {
  const study = planSweep(scenarios, { ...flags, tags: flags.tag, params: flags.param });
  const { verdict } = await performStudy({
    study,
    flags,
    signal,
    opening: openSweep(study),
    conduct: (conduct) => conductSweep(study, conduct),
    describe: describeSweep,
  });
  return EXIT[verdict];
}
