// Paths in tool calls, handled as text. Nothing is looked up on disk.
import { posix } from "node:path";

const HOME = /^\/(?:root|(?:home|Users|[a-z]\/Users)\/[^/]+)(?=\/|$)/;

/** Whether the path starts with a variable or a command's output, so that it could lead anywhere. */
export const isDynamicPath = (path: string): boolean => path.startsWith("$") || path.startsWith("`");

export const isAbsolutePath = (path: string): boolean => path.startsWith("/") || path.startsWith("~");

/** The normalised form of `path`, resolved against the folder `from`. */
export function resolvePath(from: string, path: string): string {
  let expanded = path;
  // A Windows path is converted to Git Bash's spelling.
  if (/^[a-z]:[\\/]/i.test(path)) expanded = `/${path.charAt(0).toLowerCase()}${path.slice(2).replaceAll("\\", "/")}`;
  else if (path === "~" || path.startsWith("~/")) expanded = (HOME.exec(from)?.[0] ?? "~") + path.slice(1);
  const joined = isAbsolutePath(expanded) || isDynamicPath(expanded) ? expanded : `${from}/${expanded}`;
  // The parent of an unknown folder is unknown too, so `..` must not cancel that folder.
  const start = /^[~$`][^/]*\//.exec(joined)?.[0] ?? "";
  const normalized = start + posix.normalize(joined.slice(start.length));
  return normalized.replace(/(?<=.)\/\.?$/, "");
}

/** The path relative to `folder`, or undefined if it is outside. */
export function pathWithin(folder: string, path: string): string | undefined {
  if (path === folder) return ".";
  if (folder === ".") return isAbsolutePath(path) || path === ".." || path.startsWith("../") ? undefined : path;
  const prefix = folder === "/" ? folder : `${folder}/`;
  return path.startsWith(prefix) ? path.slice(prefix.length) : undefined;
}
