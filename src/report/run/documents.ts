import { readAccount } from "./account.js";
import { runPage } from "./page.js";
import { postmortem } from "./postmortem.js";

export async function documentsOf(record: string, signal?: AbortSignal): Promise<{ page: string; postmortem: string }> {
  const account = await readAccount(record, signal);
  return { page: runPage(account), postmortem: postmortem(account) };
}
