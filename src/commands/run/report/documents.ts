import type { OnRead } from "../../../storage/record-reader.js";
import { readReportData } from "./report-data.js";
import { renderRunPage } from "./page.js";
import { renderPostmortem } from "./postmortem.js";

export async function renderRunDocuments(
  record: string,
  signal?: AbortSignal,
  onRead?: OnRead,
): Promise<{ page: string; postmortem: string }> {
  const report = await readReportData(record, signal, onRead);
  return { page: renderRunPage(report), postmortem: renderPostmortem(report) };
}
