import { SIMULATOR_VERSION } from "../../package.js";

const BAD_INPUT = 2;

/** Checks each file and runs nothing. Returns the exit code. */
export async function validate(files: string[], options: { json?: boolean }): Promise<number> {
  const { checkFile } = await import("../../config/check-file.js");
  const checks = files.map(checkFile);
  const valid = checks.every((check) => check.valid);
  if (options.json) {
    const result = { kind: "validate", version: 1, simulator: SIMULATOR_VERSION, valid, files: checks };
    process.stdout.write(`${JSON.stringify(result, null, 2)}\n`);
  } else {
    for (const { file, kind, valid, summary, problems } of checks) {
      if (valid) process.stdout.write(`${file.replace(/\p{Cc}/gu, "?")}: a valid ${kind} with ${summary}\n`);
      else process.stderr.write(`${problems.join("\n")}\n`);
    }
  }
  return valid ? 0 : BAD_INPUT;
}
