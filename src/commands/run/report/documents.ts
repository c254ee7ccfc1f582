import type { OnRead } from "../../../storage/record-reader.js";
import { readAccount } from "./report-data.js";
import { runPage } from "./page.js";
import { postmortem } from "./postmortem.js";

export async function documentsOf(
  record: string,
  signal?: AbortSignal,
  onRead?: OnRead,
): Promise<{ page: string; postmortem: string }> {
  const account = await readAccount(record, signal, onRead);
  return { page: runPage(account), postmortem: postmortem(account) };
}
