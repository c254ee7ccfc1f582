// What the source of a folder of definitions says, to compare with what its registry loads.
import { readdirSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { PACKAGE_ROOT } from "../../src/package.js";

const read = (folder: string, file: string) => readFileSync(join(PACKAGE_ROOT, folder, file), "utf8");

/** The files that the registry names, in the order of its lines and without their endings. */
export const registeredFiles = (folder: string) => read(folder, "registry.ts").match(/(?<="\.\/)[\w-]+/g);

/** The files that call `define`, sorted and without their endings. */
export function definitionFiles(folder: string, define: string) {
  return readdirSync(join(PACKAGE_ROOT, folder))
    .filter((file) => file.endsWith(".ts") && read(folder, file).includes(`= ${define}(`))
    .map((file) => basename(file, ".ts"))
    .sort();
}
