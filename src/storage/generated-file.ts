// A report's files end in a digest of the rest, so that a file that someone else wrote or edited is never replaced.
import { createHash } from "node:crypto";
import { existsSync, readFileSync } from "node:fs";
import { cannotWrite, replaceWhole } from "./atomic-write.js";

const sealOf = (text: string): string =>
  `\n<!-- fleet-chaos ${createHash("sha256").update(text).digest("hex").slice(0, 16)} -->\n`;

export function isSomeoneElses(path: string): boolean {
  if (!existsSync(path)) return false;
  try {
    const text = readFileSync(path, "utf8");
    return !text.endsWith(sealOf(text.slice(0, -sealOf("").length)));
  } catch (error) {
    throw cannotWrite(path, error);
  }
}

export function writeOwn(path: string, text: string): void {
  replaceWhole(path, text + sealOf(text));
}
