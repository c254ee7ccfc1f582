import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { onTestFinished } from "vitest";
import { PACKAGE_ROOT } from "../../src/package.js";

/** Runs `body` in a process of its own, where `load` imports a file of ours. Resolves with the first line it prints. */
export async function startChild(body: string) {
  const script = `
    import { createJiti } from "jiti";
    const jiti = createJiti(import.meta.url);
    const load = (path) => jiti.import(process.cwd() + "/" + path);
    setInterval(() => {}, 1000);
    ${body}`;
  const child = spawn(process.execPath, ["--input-type=module", "--eval", script], {
    cwd: PACKAGE_ROOT,
    stdio: ["ignore", "pipe", "inherit"],
  });
  const exited = once(child, "exit");
  const kill = async () => {
    child.kill("SIGKILL");
    await exited;
  };
  onTestFinished(kill);
  for await (const line of createInterface(child.stdout)) return { line, kill, exited };
  throw new Error("The child ended without a word.");
}
