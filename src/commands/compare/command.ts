import { InputError } from "../../protocol/errors.js";
import { conductAblation } from "./ablation/ablation.js";
import { planAblation } from "./ablation/plan.js";
import { conductCompare, planCompare } from "./compare.js";
import { EXIT } from "../shared/exit-codes.js";
import { describeAblation, openAblation } from "./ablation/text.js";
import { describeCompare, openCompare } from "./text.js";
import type { CompareFlags } from "./flags.js";
import { prepareJUnit } from "./junit-file.js";
import { performShard, performStudy } from "../shared/study/command.js";
import { compareReport } from "./report.js";
import { ablationReport } from "./ablation/report.js";

export async function compare(scenarios: string[], flags: CompareFlags, signal: AbortSignal): Promise<number> {
  if (flags.ablate) return ablate(scenarios, flags, signal);
  if (flags.shard !== undefined && flags.junit !== undefined) {
    throw new InputError("A shard has no verdicts to write; give --junit to merge instead");
  }
  const study = planCompare(scenarios, { ...flags, tags: flags.tag }, flags.margin);
  const performance = { study, flags, signal, opening: openCompare(study.plan) };
  if (flags.shard !== undefined) return performShard(flags.shard, performance);
  const writeJUnit = prepareJUnit(flags.junit);
  const result = await performStudy({
    ...performance,
    conduct: (conduct) => conductCompare(study, conduct),
    describe: describeCompare,
    report: compareReport,
  });
  await writeJUnit(result);
  return EXIT[result.verdict];
}

async function ablate(scenarios: string[], flags: CompareFlags, signal: AbortSignal): Promise<number> {
  const gating = (["margin", "junit"] as const).find((flag) => flags[flag] !== undefined);
  if (gating !== undefined) throw new InputError(`--ablate ranks defences and gives no verdict; leave out --${gating}`);
  if (flags.baseline !== undefined) {
    throw new InputError("--ablate keeps to one watchdog; name it with --watchdog, or a fleet with --baseline-fleet");
  }
  const study = planAblation(scenarios, { ...flags, tags: flags.tag });
  const performance = { study, flags, signal, opening: openAblation(study) };
  if (flags.shard !== undefined) return performShard(flags.shard, performance);
  await performStudy({
    ...performance,
    conduct: (conduct) => conductAblation(study, conduct),
    describe: describeAblation,
    report: ablationReport,
  });
  return EXIT.pass;
}
