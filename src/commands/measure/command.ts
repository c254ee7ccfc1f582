import { conductMeasure, planMeasure } from "./measure.js";
import { EXIT } from "../shared/exit-codes.js";
import type { StudyFlags } from "../shared/study/flags.js";
import { describeMeasure, openMeasure } from "./text.js";
import { performShard, performStudy } from "../shared/study/command.js";
import { measureReport } from "./report.js";

export async function measure(scenarios: string[], flags: StudyFlags, signal: AbortSignal): Promise<number> {
  const study = planMeasure(scenarios, { ...flags, tags: flags.tag });
  const performance = { study, flags, signal, opening: openMeasure(study.plan) };
  if (flags.shard !== undefined) return performShard(flags.shard, performance);
  await performStudy({
    ...performance,
    conduct: (conduct) => conductMeasure(study, conduct),
    describe: describeMeasure,
    report: measureReport,
  });
  return EXIT.pass;
}
