// Finds a trial's processes without asking the product, whose own account of them is under test. Linux only.
import { readdirSync, readFileSync } from "node:fs";

function read(pid: number | string, file: string) {
  try {
    return readFileSync(`/proc/${pid}/${file}`, "utf8");
  } catch {
    return "";
  }
}

/** One letter, such as T for stopped. Undefined for one that has ended, reaped or not. */
export const stateOf = (pid: number) => /\) ([^ZX]) [^)]*$/.exec(read(pid, "stat"))?.[1];

/** Only the command that was given this TMPDIR has it, and what that command started, orphans included. */
export function processesWith(tmpdir: string) {
  return readdirSync("/proc")
    .filter((pid) => /^\d+$/.test(pid) && read(pid, "environ").split("\0").includes(`TMPDIR=${tmpdir}`))
    .map((pid) => ({ pid: Number(pid), name: read(pid, "comm").trim() }))
    .filter(({ pid }) => stateOf(pid) !== undefined);
}

/** False if it had ended already. */
export function send(pid: number, signal: string) {
  try {
    return stateOf(pid) !== undefined && process.kill(pid, signal);
  } catch {
    return false;
  }
}
