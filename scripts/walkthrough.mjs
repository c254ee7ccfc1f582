// The walk-through in docs/replay.md: what it shows, and how to run it.
import { spawnSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";

const ROOT = join(import.meta.dirname, "..");
export const PAGE = join(ROOT, "docs/replay.md");
export const CONSOLE_BLOCK = /(?<=```console\n)[^]*?(?=```\n)/g;
/** Stands for lines that the page leaves out. */
export const GAP = "…";

/** Each command, with the lines that the page shows of its output. */
export function shownSteps() {
  return readFileSync(PAGE, "utf8")
    .match(CONSOLE_BLOCK)
    .flatMap((block) => block.split(/^\$ /m).slice(1))
    .map((step) => {
      const [command, ...lines] = step.trimEnd().split("\n");
      return { command, lines };
    });
}

/** Saves the page's scenario in the folder, and gives a shell there that knows `fleet-chaos`. */
export function shellIn(folder) {
  writeFileSync(join(folder, "hunt.yaml"), /```yaml\n([^]*?)```/.exec(readFileSync(PAGE, "utf8"))[1]);
  const env = { ...process.env, NO_COLOR: "1", NODE: process.execPath, CLI: join(ROOT, "dist/cli/main.js") };
  return (command) => {
    const script = `fleet-chaos() { "$NODE" "$CLI" "$@"; }; ${command}`;
    const { status, stdout, stderr } = spawnSync("bash", ["-c", script], { cwd: folder, env, encoding: "utf8" });
    if (status !== 0 && status !== 1) throw new Error(`${command}\nended with ${status}: ${stderr}`);
    return stdout;
  };
}
