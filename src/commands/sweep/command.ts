import { conductSweep, planSweep } from "./sweep.js";
import { EXIT } from "../shared/exit-codes.js";
import type { SweepFlags } from "./flags.js";
import { performStudy } from "../shared/study/command.js";
import { describeSweep, openSweep } from "./text.js";
import { sweepReport } from "./report.js";

export async function sweep(scenarios: string[], flags: SweepFlags, signal: AbortSignal): Promise<number> {
  const study = planSweep(scenarios, { ...flags, tags: flags.tag, params: flags.param });
  const { verdict } = await performStudy({
    study,
    flags,
    signal,
    opening: openSweep(study),
    conduct: (conduct) => conductSweep(study, conduct),
    describe: describeSweep,
    report: sweepReport,
  });
  return EXIT[verdict];
}
