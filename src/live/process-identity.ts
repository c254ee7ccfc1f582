import { execFileSync } from "node:child_process";
import { readFileSync, readlinkSync } from "node:fs";
import { hostname } from "node:os";

/** Pids are reused, so a process is identified by its pid and its start time. */
export interface ProcessIdentity {
  pid: number;
  started: string;
}

/** Undefined if no such process is running. A zombie counts as not running. */
export function identifyProcess(pid: number): ProcessIdentity | undefined {
  try {
    const [state, started] = process.platform === "linux" ? readProc(pid) : readPs(pid);
    return state.startsWith("Z") ? undefined : { pid, started };
  } catch (error) {
    // Any other error says nothing about the process, and must not be mistaken for its exit.
    const { code, status } = error as { code?: string; status?: number };
    if (code === "ESRCH" || (process.platform === "linux" ? code === "ENOENT" : status === 1)) return undefined;
    throw error;
  }
}

export function isRunning({ pid, started }: ProcessIdentity): boolean {
  return identifyProcess(pid)?.started === started;
}

export function thisMachine(): string {
  // A Mac's host name changes with its network.
  return process.platform === "linux" ? `${hostname()} ${readlinkSync("/proc/self/ns/pid")}` : process.platform;
}

function readProc(pid: number): [state: string, started: string] {
  const stat = readFileSync(`/proc/${pid}/stat`, "utf8");
  // The program's name comes first, in brackets, and may hold anything.
  const fields = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
  const boot = readFileSync("/proc/sys/kernel/random/boot_id", "utf8").trim();
  // /proc gives the main thread's state. While other threads are alive, ports stay open and files may be written.
  const state = Number(fields[17]) > 1 ? "R" : (fields[0] ?? "");
  return [state, `${boot} ${fields[19]}`];
}

function readPs(pid: number): [state: string, started: string] {
  const options = { encoding: "utf8", env: { LC_ALL: "C", TZ: "UTC" } } as const;
  const [state = "", ...started] = execFileSync("/bin/ps", ["-o", "stat=,lstart=", "-p", String(pid)], options)
    .trim()
    .split(/\s+/);
  return [state, started.join(" ")];
}
