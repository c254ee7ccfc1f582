import { paragraphs } from "../../../terminal/paragraphs.js";
import { colors, sanitize } from "../../../terminal/terminal.js";
import { formatCount, formatNumber } from "../../../text/format.js";
import { formatShellCommand } from "../../../text/shell.js";
import type { ScanFlags } from "../flags.js";
import type { SavedScenario } from "../result.js";

export function describeSaved(saved: SavedScenario, { watchdog, set = [] }: ScanFlags): string {
  const { file, history, bytes, incidents, still_holds, warnings } = saved;
  const flags = [...(watchdog === undefined ? [] : ["--watchdog", watchdog]), ...set.flatMap((one) => ["--set", one])];
  // A path that starts with a dash would be taken for a flag.
  const next = formatShellCommand(["fleet-chaos", "run", file.replace(/^-/, "./-"), ...flags]);
  const size = `${formatNumber(Math.ceil(bytes / 1000))} kB`;
  return paragraphs(
    [
      `Wrote ${sanitize(file)}, with ${formatCount(incidents, "incident")} for you to confirm.`,
      `Wrote ${sanitize(history)} (${size}), with no prompt, model text or credential. It still holds:`,
      ...still_holds.map((what) => `  - ${what}`),
    ],
    warnings.map((warning) => colors.yellow(sanitize(warning))),
    [`Next: ${sanitize(next)}`],
  );
}
