import { homedir } from "node:os";

/** Expands a leading `~`, which no shell does for a path in a file, in quotes or after `--flag=`. */
export function expandHome(path: string): string {
  return path.replace(/^~(?=\/|$)/, homedir);
}
