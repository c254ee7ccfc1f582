import { join } from "node:path";
import { InputError, messageOf } from "../../../protocol/errors.js";
import { isUserFile, writeGeneratedFile } from "../../../storage/generated-file.js";
import { REPORT_FILE } from "../../../storage/results-folder.js";

/** Writes the folder's `report.html`, but never over one that a user edited. */
export function saveReportPage(folder: string, page: string): void {
  const path = join(folder, REPORT_FILE);
  if (isUserFile(path)) throw new InputError(`${path} was edited, or is not from fleet-chaos. Move it away first.`);
  writeGeneratedFile(path, page);
}

/** Waits for a report to be written, and gives its path. The result is already stored, so a failure only warns. */
export async function warnIfReportFails(
  writing: Promise<string>,
  warn: (text: string) => void = console.error,
): Promise<string | undefined> {
  try {
    return await writing;
  } catch (error) {
    warn(
      `The result is saved, but its report is not: ${messageOf(error)}\n\`fleet-chaos report\` makes it from the folder.`,
    );
    return undefined;
  }
}
