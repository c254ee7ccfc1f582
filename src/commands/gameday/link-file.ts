// How `inspect` and `act` find the exercise on this machine.
import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { noteLeftover, stateFolder, TEMP_FOLDER_PREFIX } from "../../live/leftovers.js";
import { identifyProcess } from "../../live/process-identity.js";
import { RunError } from "../../protocol/errors.js";

const VERSION = 1;
/** The host's pid is appended. `clean` removes only folders that start with `TEMP_FOLDER_PREFIX`. */
const FOLDER_PREFIX = `${TEMP_FOLDER_PREFIX}gameday-`;
const LINK_FILE = "responder-link";

/** Returns a function that removes the file. */
export function writeLinkFile(link: string): () => void {
  const path = join(stateFolder(), `${FOLDER_PREFIX}${process.pid}`);
  const untrack = noteLeftover({ kind: "folder", path });
  mkdirSync(path, { recursive: true, mode: 0o700 });
  const file = join(path, LINK_FILE);
  // Renamed into place, so that a script that waits for the exercise never reads half a link.
  writeFileSync(`${file}.part`, JSON.stringify({ version: VERSION, link }), { mode: 0o600 });
  renameSync(`${file}.part`, file);
  return () => {
    rmSync(path, { recursive: true, force: true });
    untrack();
  };
}

export function findLocalLink(): string {
  const folder = stateFolder();
  const files = readdirSync(folder)
    .filter((name) => name.startsWith(FOLDER_PREFIX) && identifyProcess(Number(name.slice(FOLDER_PREFIX.length))))
    .map((name) => join(folder, name, LINK_FILE))
    .filter((file) => existsSync(file));
  const advice = "Give --join with the responder link.";
  if (files[0] === undefined) throw new RunError(`No exercise of yours is running on this machine. ${advice}`);
  if (files.length > 1) throw new RunError(`${files.length} exercises are running on this machine. ${advice}`);
  const { version, link } = JSON.parse(readFileSync(files[0], "utf8")) as { version: number; link: string };
  if (version !== VERSION) throw new RunError(`Another version of fleet-chaos runs the exercise. ${advice}`);
  return link;
}
