import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";

/** Where the built-in files are, in a checkout and in the installed package alike. */
export const PACKAGE_ROOT = fileURLToPath(new URL("..", import.meta.url));

const manifest = JSON.parse(readFileSync(new URL("../package.json", import.meta.url), "utf8")) as { version: string };
export const SIMULATOR_VERSION = manifest.version;
