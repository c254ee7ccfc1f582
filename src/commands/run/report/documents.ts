import type { OnRead } from "../../../storage/record-reader.js";
import { readReportData } from "./report-data.js";
import { runPage } from "./page.js";
import { postmortem } from "./postmortem.js";

export async function documentsOf(
  record: string,
  signal?: AbortSignal,
  onRead?: OnRead,
): Promise<{ page: string; postmortem: string }> {
  const report = await readReportData(record, signal, onRead);
  return { page: runPage(report), postmortem: postmortem(report) };
}
