// Finds, starts and stops the servers that a live run needs.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { accessSync, constants, statSync } from "node:fs";
import { type AddressInfo, connect, createServer } from "node:net";
import { basename, delimiter, join, resolve } from "node:path";
import { PACKAGE_ROOT } from "../package.js";
import { noteLeftover } from "./leftovers.js";
import { identifyProcess } from "./process-identity.js";

const MAX_OUTPUT_CHARACTERS = 16_384;
const STOP_GRACE_MS = 5000;
const LAST_OUTPUT_WAIT_MS = 200;
/**
 * A process can be noted only once it has a pid. So a shell takes that pid and waits for our word, and then becomes the
 * program. If we are killed before that, it reads the end of its input and exits.
 */
const WAIT_THEN_EXEC = 'read -r _ && exec "$0" "$@"';

export interface Program {
  /** 0 if no process could be made, in which case `onExit` gets the reason. */
  pid: number;
  /** The end of what it has written, both streams together. */
  output(): string;
  stop(): Promise<void>;
}

export interface ProgramOptions {
  /** Added to this process's environment. */
  env?: NodeJS.ProcessEnv;
  /** Only for an exit that `stop` did not ask for. */
  onExit?: (lastOutput: string) => void;
}

export function findProgram(name: string): string | undefined {
  const onPath = (process.env.PATH ?? "").split(delimiter).filter((folder) => folder !== "");
  // Debian puts servers in /usr/sbin, which is not on an ordinary user's PATH.
  const folders = [join(PACKAGE_ROOT, ".tools", "bin"), ...onPath, "/usr/sbin"];
  return folders.map((folder) => resolve(folder, name)).find(isExecutable);
}

export function startProgram(path: string, args: string[], { env, onExit }: ProgramOptions = {}): Program {
  // In a process group of its own, so that Ctrl-C at a terminal leaves it up while we clean up.
  const child = spawn("/bin/sh", ["-c", WAIT_THEN_EXEC, path, ...args], {
    detached: true,
    env: { ...process.env, ...env },
  });
  const pid = child.pid ?? 0;
  let output = "";
  let stopping = false;
  let deleteNote: (() => void) | undefined;
  const appendOutput = (text: string): void => {
    output = (output + text).slice(-MAX_OUTPUT_CHARACTERS);
  };
  child.stdout.setEncoding("utf8").on("data", appendOutput);
  child.stderr.setEncoding("utf8").on("data", appendOutput);
  child.on("error", (error) => appendOutput(error.message));
  // It has been killed already, which `onExit` reports.
  child.stdin.on("error", () => undefined);
  child.once("exit", () => {
    runningPids.delete(pid);
    // A child of its own may keep the pipes open.
    setTimeout(() => [child.stdout, child.stderr].forEach((pipe) => pipe.destroy()), LAST_OUTPUT_WAIT_MS).unref();
  });
  const ended = new Promise<void>((done) => {
    child.once("close", () => {
      deleteNote?.();
      done();
      if (!stopping) onExit?.(output);
    });
  });

  const signal = (name: NodeJS.Signals): void => {
    if (runningPids.has(pid)) signalGroup(pid, name);
  };
  if (pid !== 0) {
    if (!process.listeners("exit").includes(killAll)) process.on("exit", killAll);
    runningPids.add(pid);
    try {
      const identity = identifyProcess(pid);
      if (identity !== undefined) deleteNote = noteLeftover({ kind: "process", name: basename(path), ...identity });
    } catch (error) {
      stopping = true;
      signal("SIGKILL");
      throw error;
    }
    child.stdin.end("\n");
  }

  return {
    pid,
    output: () => output,
    async stop(): Promise<void> {
      stopping = true;
      signal("SIGTERM");
      const killTimer = setTimeout(() => signal("SIGKILL"), STOP_GRACE_MS);
      await ended;
      clearTimeout(killTimer);
    },
  };
}

/** A loopback port that was free a moment ago. */
export async function findFreePort(): Promise<number> {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address() as AddressInfo;
  await once(server.close(), "close");
  return port;
}

/**
 * Keeps the system from handing a loopback port to another program, until the returned function is called. The port
 * is one end of a connection to ourselves, so whoever connects to it is refused.
 */
export async function reservePort(localPort: number): Promise<() => void> {
  const host = "127.0.0.1";
  const otherEnd = createServer((socket) => socket.on("error", () => undefined).resume()).listen(0, host);
  await once(otherEnd, "listening");
  const socket = connect({ host, port: (otherEnd.address() as AddressInfo).port, localAddress: host, localPort });
  // It has been taken already, which the next one to listen on it will find.
  await once(socket, "connect").catch(() => undefined);
  socket.on("error", () => undefined);
  return () => {
    socket.destroy();
    otherEnd.close();
  };
}

/** Signals a program that `startProgram` started, and its children. */
export function signalGroup(pid: number, signal: NodeJS.Signals): void {
  try {
    process.kill(-pid, signal);
  } catch (error) {
    // It has just ended. For a group of zombies macOS says EPERM.
    if (!["ESRCH", "EPERM"].includes((error as NodeJS.ErrnoException).code ?? "")) throw error;
  }
}

const runningPids = new Set<number>();

function killAll(): void {
  for (const pid of runningPids) signalGroup(pid, "SIGKILL");
}

function isExecutable(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}
