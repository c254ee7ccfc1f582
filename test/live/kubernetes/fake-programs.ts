import { mkdtempSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";

/** A folder for PATH. Each program is a few lines of sh, which find the folder in $HERE. Every call is logged. */
export function fakePrograms(root: string, scripts: Record<string, string>) {
  const folder = mkdtempSync(join(root, "bin-"));
  const log = join(folder, "calls");
  writeFileSync(log, "");
  for (const [name, script] of Object.entries(scripts)) {
    const text = `#!/bin/sh\nHERE='${folder}'\necho "${name} $*" >> "$HERE/calls"\n${script}\n`;
    writeFileSync(join(folder, name), text, { mode: 0o755 });
  }
  return { folder, calls: () => readFileSync(log, "utf8").split("\n").filter(Boolean) };
}
