import type { ResultReport } from "../shared/report/result-report.js";
import { storedScanSchema } from "./stored-result.js";

export const scanReport: ResultReport = {
  kind: "scan",
  schema: storedScanSchema,
  loadPage: async () => (await import("./page.js")).scanPage,
};
