import { homedir } from "node:os";

/** A shell leaves `~` as it is in a file, in quotes and after `--flag=`. */
export function expandHome(path: string): string {
  return path.replace(/^~(?=\/|$)/, homedir);
}
