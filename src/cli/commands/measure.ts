import { conductMeasure, planMeasure } from "../../study/measure.js";
import { EXIT } from "../perform.js";
import type { StudyFlags } from "../study/flags.js";
import { describeMeasure, openMeasure } from "../study/measure-text.js";
import { performShard, performStudy } from "../study/perform.js";

export async function measure(scenarios: string[], flags: StudyFlags, signal: AbortSignal): Promise<number> {
  const study = planMeasure(scenarios, { ...flags, tags: flags.tag });
  const performance = { study, flags, signal, opening: openMeasure(study.plan) };
  if (flags.shard !== undefined) return performShard(flags.shard, performance);
  await performStudy({
    ...performance,
    conduct: (conduct) => conductMeasure(study, conduct),
    describe: describeMeasure,
  });
  return EXIT.pass;
}
