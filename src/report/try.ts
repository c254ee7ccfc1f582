import { messageOf } from "../protocol/errors.js";

/** Writes the report of a result that is already stored, and gives its path. A failure is only a warning. */
export async function tryReport(
  folder: string,
  signal?: AbortSignal,
  warn: (text: string) => void = console.error,
): Promise<string | undefined> {
  try {
    return await (await import("./write.js")).writeReport(folder, signal);
  } catch (error) {
    warn(
      `The result is saved, but its report is not: ${messageOf(error)}\n\`fleet-chaos report\` makes it from the folder.`,
    );
    return undefined;
  }
}
