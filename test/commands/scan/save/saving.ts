import { readFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "yaml";
import { explainEpisodes } from "../../../../src/commands/scan/episodes.js";
import type { ScanFlags } from "../../../../src/commands/scan/flags.js";
import { checkSaveFlags } from "../../../../src/commands/scan/save/check-flags.js";
import { saveScenario } from "../../../../src/commands/scan/save/save-scenario.js";
import { loadInputs } from "../../../../src/config/inputs.js";
import { findFiles } from "../../../../src/telemetry/sources/files.js";
import { scratchFolder } from "../../../support/runs.js";
import { scan, START } from "../../../support/transcripts.js";

export const timeAt = (seconds: number) => new Date((START + seconds) * 1000).toISOString().replace(".000", "");

/** Scans and saves, and scans the copy. */
export async function save(path: string, flags: ScanFlags = {}) {
  const files = findFiles([path]);
  const destination = checkSaveFlags({ saveScenario: join(scratchFolder(), "new", "saved.yaml"), ...flags }, files)!;
  const original = await scan(path, flags.watchdog);
  const watchdog = loadInputs({ scenario: "healthy", watchdog: flags.watchdog });
  const saved = await saveScenario(files, explainEpisodes(original), { ...destination, watchdog });
  return {
    ...saved,
    original,
    copy: await scan(saved.history, flags.watchdog),
    text: readFileSync(saved.history, "utf8"),
    scenario: parse(readFileSync(saved.file, "utf8")),
  };
}

export const withoutFiles = ({ episodes }: { episodes: object[] }) => episodes.map((one) => ({ ...one, file: "" }));
