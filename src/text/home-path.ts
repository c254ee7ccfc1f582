import { homedir } from "node:os";

/** A shell leaves `~` as it is in a file, in quotes and after `--flag=`. */
export function withHome(path: string): string {
  return path.replace(/^~(?=\/|$)/, homedir);
}
