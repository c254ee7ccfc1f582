// Shows progress on standard error: a bar on a terminal, or an occasional line in a log.
import { SingleBar } from "cli-progress";
import { formatDuration } from "../text/format.js";
import type { OnRead } from "../storage/record-reader.js";

/** A CI system may kill a job that prints nothing for a long time. */
const LOG_EVERY_MS = 20_000;

export interface ProgressIndicator {
  update(done: number, label?: string): void;
  /** Hides the bar while `print` runs, and redraws it below the output. */
  printAbove(print: () => void): void;
  close(): void;
}

export function openProgress(total: number): ProgressIndicator {
  return process.stderr.isTTY && process.env.TERM !== "dumb" ? openBar(total) : openLog(total);
}

/** Shows progress while a report reads the whole record, which takes minutes for a run of several simulated days. */
export async function withReadProgress<T>(read: (onRead: OnRead) => Promise<T>): Promise<T> {
  let progress: ProgressIndicator | undefined;
  try {
    return await read((share) => {
      (progress ??= openProgress(1)).update(share, "reading the record for its report");
      if (share === 1) progress.close();
    });
  } finally {
    progress?.close();
  }
}

function openLog(total: number): ProgressIndicator {
  const opened_ms = performance.now();
  let lastPrinted_ms = opened_ms;
  return {
    update(done, label = `${done}/${total}`) {
      const now_ms = performance.now();
      if (now_ms - lastPrinted_ms < LOG_EVERY_MS) return;
      lastPrinted_ms = now_ms;
      const left_s = Math.ceil((((now_ms - opened_ms) / 1000) * (total - done)) / done);
      const left = done > 0 && done < total ? `, about ${formatDuration(left_s)} left` : "";
      process.stderr.write(`Working: ${label}${left}\n`);
    },
    printAbove(print) {
      lastPrinted_ms = performance.now();
      print();
    },
    close: () => undefined,
  };
}

function openBar(total: number): ProgressIndicator {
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
    printAbove(print) {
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
