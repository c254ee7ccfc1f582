import { InputError } from "../../protocol/errors.js";
import { conductCompare, planCompare } from "../../study/compare.js";
import { EXIT } from "../perform.js";
import { describeCompare, openCompare } from "../study/compare-text.js";
import type { CompareFlags } from "../study/flags.js";
import { prepareJUnit } from "../study/junit-file.js";
import { performShard, performStudy } from "../study/perform.js";

export async function compare(scenarios: string[], flags: CompareFlags, signal: AbortSignal): Promise<number> {
  if (flags.shard !== undefined && flags.junit !== undefined) {
    throw new InputError("A shard has no verdicts to write; give --junit to merge instead");
  }
  const study = planCompare(scenarios, flags, flags.margin);
  const performance = { study, flags, signal, opening: openCompare(study.plan) };
  if (flags.shard !== undefined) return performShard(flags.shard, performance);
  const writeJUnit = prepareJUnit(flags.junit);
  const result = await performStudy({
    ...performance,
    conduct: (conduct) => conductCompare(study, conduct),
    describe: describeCompare,
  });
  await writeJUnit(result);
  return EXIT[result.verdict];
}
