// Writes the copy of the built-in runbook that users can read or extend, from the faults' definitions.
import { writeFileSync } from "node:fs";
import { RUNBOOK_FILE, runbookYaml } from "../dist/config/watchdog/built-in-runbook.js";

writeFileSync(RUNBOOK_FILE.path, runbookYaml());
