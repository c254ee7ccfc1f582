import { isatty } from "node:tty";
import { stripVTControlCharacters } from "node:util";
import { SingleBar } from "cli-progress";
import Table from "cli-table3";
import picocolors from "picocolors";

const wanted = (name: string): boolean => (process.env[name] ?? "") !== "";

export const colors = picocolors.createColors(
  !wanted("NO_COLOR") && (wanted("FORCE_COLOR") || (isatty(1) && process.env.TERM !== "dumb")),
);

/** Users' text, made safe to print on one line. */
export function plain(text: string): string {
  return stripVTControlCharacters(text).replace(/[\p{Cc}\u202a-\u202e\u2066-\u2069]+/gu, " ");
}

const BORDERS = ["top", "bottom"].flatMap((edge) => [edge, `${edge}-mid`, `${edge}-left`, `${edge}-right`]);
const NO_LINES = Object.fromEntries(
  [...BORDERS, "left", "left-mid", "mid", "mid-mid", "right", "right-mid"].map((name) => [name, ""]),
);

/** Aligned columns without borders. `head` may be empty. */
export function table(head: string[], rows: string[][]): string {
  const layout = new Table({
    head: head.map((title) => colors.dim(title)),
    chars: { ...NO_LINES, middle: "  " },
    style: { head: [], border: [], "padding-left": 0, "padding-right": 0 },
  });
  layout.push(...rows);
  return layout.toString().replace(/ +$/gm, "");
}

export interface Progress {
  update(done: number, label?: string): void;
  /** Runs `print` with the bar out of the way. */
  above(print: () => void): void;
  close(): void;
}

/** A bar on standard error when that is a terminal, and nothing otherwise. */
export function openProgress(total: number): Progress {
  const onTerminal = process.stderr.isTTY && process.env.TERM !== "dumb";
  if (!onTerminal) return { update: () => undefined, above: (print) => print(), close: () => undefined };
  const bar = new SingleBar({
    format: "{bar} {percentage}%  {label}  {eta_formatted} left",
    barCompleteChar: "█",
    barIncompleteChar: "░",
    barsize: 24,
    etaBuffer: 100,
    clearOnComplete: true,
    forceRedraw: true,
    linewrap: true,
  });
  bar.start(total, 0, { label: "" });
  let shown = { done: 0, label: "" };
  return {
    update(done, label = `${done}/${total}`) {
      if (done > bar.getTotal()) bar.setTotal(done);
      shown = { done, label };
      bar.update(done, { label });
    },
    above(print) {
      // A bar clears from where it started, so it must start again below the new lines.
      const resume = bar.isActive;
      bar.stop();
      print();
      if (resume) bar.start(bar.getTotal(), shown.done, { label: shown.label });
    },
    close() {
      bar.stop();
    },
  };
}
