import { ablationMarkdown } from "./markdown.js";
import { ablationResult, type AblationResult } from "./result.js";
import { gather, type Conduct } from "../../../study/run-study.js";
import type { Outline, Study } from "../../../study/plan.js";
import type { Runs } from "../../../study/runs.js";
import { SUMMARY_FILE, type StudyFolder } from "../../../study/store/folder.js";

export async function runAblation(study: Study, conduct: Conduct): Promise<AblationResult> {
  return finishAblation(study, await gather(study, conduct), conduct.folder);
}

export async function finishAblation({ plan }: Outline, runs: Runs, folder?: StudyFolder): Promise<AblationResult> {
  const result = ablationResult(plan, runs);
  await folder?.finish(runs, result, { [SUMMARY_FILE]: ablationMarkdown(result) });
  return result;
}
