import { existsSync } from "node:fs";
import { dirname, join, relative, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { PACKAGE_ROOT } from "../../package.js";

/**
 * The first line by which editors find the JSON Schema of a YAML file in `folder`. It goes through the project's own
 * node_modules where it can, since that path is the same on everyone's machine.
 */
export function schemaComment(kind: string, folder: string): string {
  const schema = `schemas/${kind}.json`;
  const hint = (location: string): string => `# yaml-language-server: $schema=${location}\n`;
  for (let above = resolve(folder); ; above = dirname(above)) {
    const installed = join(above, "node_modules/fleet-chaos", schema);
    if (existsSync(installed)) return hint(relative(folder, installed));
    if (above === dirname(above)) return hint(pathToFileURL(join(PACKAGE_ROOT, schema)).href);
  }
}
