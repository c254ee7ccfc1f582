// Runs a private nats-server on loopback. Every live run calls `hasLocalNats`, so this file avoids loading the NATS
// library.
import { setTimeout as sleep } from "node:timers/promises";
import { RunError } from "../../protocol/errors.js";
import { makeTempFolder } from "../leftovers.js";
import { findProgram, type Program, reservePort, startProgram } from "../child-processes.js";

const START_TIMEOUT_MS = 30_000;

export interface ManagedServer {
  url: string;
  stop(): Promise<void>;
  /** Only for a server whose process we can replace. */
  process?: ServerProcess;
}

export interface ServerProcess {
  /** Ends the process, and keeps its store and its port. */
  end(): Promise<void>;
  /** Starts a new process on the same port and store. */
  replace(): Promise<void>;
}

export function hasLocalNats(): boolean {
  return findProgram("nats-server") !== undefined;
}

/** `pid` is that of the first process. */
export async function startLocalServer(
  port?: number,
  extraArgs: string[] = [],
): Promise<Required<ManagedServer> & { pid: number }> {
  const path = findProgram("nats-server");
  if (path === undefined) {
    const sources = "apt install nats-server, brew install nats-server, or https://nats.io/download";
    throw new RunError(`There is no nats-server here. Install it (${sources}), or give --nats the URL of one.`);
  }
  const folder = makeTempFolder("nats");
  let program: Program | undefined;
  let releasePort: (() => void) | undefined;
  const stop = async (): Promise<void> => {
    await program?.stop();
    releasePort?.();
    folder.remove();
  };

  const launch = async (onPort: number | undefined): Promise<{ url: string; pid: number }> => {
    let exited = false;
    // With port -1 the server picks a free one itself, so two runs cannot pick the same.
    const args = ["--addr", "127.0.0.1", "--port", String(onPort ?? -1), "--jetstream", "--store_dir", folder.path];
    program = startProgram(path, [...args, ...extraArgs], { onExit: () => (exited = true) });
    // Readiness is read from the server's log, because whatever answers on a chosen port may be another server.
    const deadline_ms = performance.now() + START_TIMEOUT_MS;
    for (;;) {
      const address = /client connections on (\S+)[^]*Server is ready/.exec(program.output())?.[1];
      if (address !== undefined) return { url: `nats://${address}`, pid: program.pid };
      if (exited || performance.now() > deadline_ms) throw startFailure(program.output(), onPort);
      await sleep(5);
    }
  };

  try {
    const { url, pid } = await launch(port);
    const boundPort = Number(new URL(url).port);
    const end = async (): Promise<void> => {
      await program?.stop();
      releasePort = await reservePort(boundPort);
    };
    const replace = async (): Promise<void> => {
      releasePort?.();
      await launch(boundPort);
    };
    return { url, pid, stop, process: { end, replace } };
  } catch (error) {
    await stop();
    throw error;
  }
}

function startFailure(output: string, port: number | undefined): RunError {
  if (output.includes("address already in use")) {
    return new RunError(`Port ${port} is in use. Choose another with --nats-port, or leave that flag out.`);
  }
  return new RunError(`nats-server did not start: ${output.trim().split("\n").at(-1) || "it gave no reason"}`);
}
