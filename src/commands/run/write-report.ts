import { join } from "node:path";
import { isUserFile, writeGeneratedFile } from "../../storage/generated-file.js";
import type { OnRead } from "../../storage/record-reader.js";
import { resolveLatest, POSTMORTEM_FILE, RECORD_FILE, REPORT_FILE } from "../../storage/results-folder.js";
import { saveReportPage } from "../shared/report/report-file.js";

/**
 * Writes `report.html` from a run's record, and returns its path.
 * Also writes `postmortem.md`, unless a user edited it.
 */
export async function writeRunReport(givenFolder: string, signal?: AbortSignal, onRead?: OnRead): Promise<string> {
  const folder = resolveLatest(givenFolder);
  // Loaded on demand, because the chart library is slow to import.
  const { renderRunDocuments } = await import("./report/documents.js");
  const { page, postmortem } = await renderRunDocuments(join(folder, RECORD_FILE), signal, onRead);
  saveReportPage(folder, page);
  const postmortemPath = join(folder, POSTMORTEM_FILE);
  if (!isUserFile(postmortemPath)) writeGeneratedFile(postmortemPath, postmortem);
  return join(givenFolder, REPORT_FILE);
}
