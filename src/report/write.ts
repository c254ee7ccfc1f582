import { readFileSync } from "node:fs";
import { join } from "node:path";
import { RESULT_FILE, writeWhole } from "../run/folder.js";
import { html, page } from "./page.js";

export const REPORT_FILE = "report.html";

/** Makes `report.html` from what the folder holds and nothing else, and gives its path. */
export async function writeReport(folder: string): Promise<string> {
  const result = readFileSync(join(folder, RESULT_FILE), "utf8");
  const path = join(folder, REPORT_FILE);
  writeWhole(path, page({ title: "fleet-chaos", body: html`<pre>${result}</pre>` }));
  return path;
}
