import { checkFile } from "./check-file.js";
import { EXIT } from "../shared/exit-codes.js";
import { type JsonFlag, printJsonWithHeader } from "../../terminal/print.js";

/** Checks each file and runs nothing. Returns the exit code. */
export async function validate(files: string[], options: JsonFlag): Promise<number> {
  const checks = files.map(checkFile);
  const valid = checks.every((check) => check.valid);
  if (options.json) {
    printJsonWithHeader("validate", { valid, files: checks });
  } else {
    for (const { file, kind, valid, summary, problems } of checks) {
      if (valid) process.stdout.write(`${file.replace(/\p{Cc}/gu, "?")}: a valid ${kind} with ${summary}\n`);
      else process.stderr.write(`${problems.join("\n")}\n`);
    }
  }
  return valid ? EXIT.pass : EXIT.badInput;
}
