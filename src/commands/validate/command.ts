import { checkFiles } from "./check-file.js";
import { EXIT } from "../shared/exit-codes.js";
import { type JsonFlag, printJsonWithHeader } from "../../terminal/print.js";
import { sanitize } from "../../terminal/terminal.js";

/** Checks each file and runs nothing. Returns the exit code. */
export async function validate(files: string[], options: JsonFlag, signal?: AbortSignal): Promise<number> {
  const checks = await checkFiles(files, signal);
  const valid = checks.every((check) => check.valid);
  if (options.json) {
    printJsonWithHeader("validate", { valid, files: checks });
  } else {
    for (const { file, kind, valid, summary, problems, warnings = [] } of checks) {
      if (valid) process.stdout.write(`${file.replace(/\p{Cc}/gu, "?")}: a valid ${kind} with ${summary}\n`);
      else process.stderr.write(`${problems.join("\n")}\n`);
      for (const warning of warnings) process.stderr.write(`Warning: ${sanitize(warning)}\n`);
    }
  }
  return valid ? EXIT.pass : EXIT.badInput;
}
