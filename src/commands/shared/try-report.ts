import { messageOf } from "../../protocol/errors.js";
import type { OnRead } from "../../storage/record-reader.js";

interface Listeners {
  warn?: (text: string) => void;
  onRead?: OnRead;
}

/** Writes the report of a result that is already stored, and gives its path. A failure is only a warning. */
export async function tryReport(
  folder: string,
  signal?: AbortSignal,
  { warn = console.error, onRead }: Listeners = {},
): Promise<string | undefined> {
  try {
    return await (await import("../report/write-report.js")).writeReport(folder, signal, onRead);
  } catch (error) {
    warn(
      `The result is saved, but its report is not: ${messageOf(error)}\n\`fleet-chaos report\` makes it from the folder.`,
    );
    return undefined;
  }
}
