import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { identifyProcess } from "../../src/live/process-identity.js";

/** What a run started by `startCli` in this folder has noted as its own. */
export function notesIn(folder: string): { kind: string; pid: number; name: string }[] {
  const state = join(folder, "state");
  const files = existsSync(state) ? readdirSync(state, { recursive: true, encoding: "utf8" }) : [];
  return files
    .filter((file) => file.endsWith(".json"))
    .map((file) => JSON.parse(readFileSync(join(state, file), "utf8")).leftover);
}

export const programsIn = (folder: string) => notesIn(folder).filter(({ kind }) => kind === "process");

export const tempFoldersIn = (folder: string) => readdirSync(folder).filter((name) => name.startsWith("fleet-chaos-"));

/** False for a zombie too, which is all that an orphan becomes where nothing reaps it. */
export const isAlive = (pid: number) => identifyProcess(pid) !== undefined;
