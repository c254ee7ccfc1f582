// A generated file ends in a checksum of its text, so that a file that the user wrote or edited is never replaced.
import { createHash } from "node:crypto";
import { existsSync, readFileSync } from "node:fs";
import { cannotWrite, replaceFile } from "./atomic-write.js";

const checksumLine = (text: string): string =>
  `\n<!-- fleet-chaos ${createHash("sha256").update(text).digest("hex").slice(0, 16)} -->\n`;

/** True if the file exists and is not as fleet-chaos wrote it. */
export function isUserFile(path: string): boolean {
  if (!existsSync(path)) return false;
  try {
    const text = readFileSync(path, "utf8");
    return !text.endsWith(checksumLine(text.slice(0, -checksumLine("").length)));
  } catch (error) {
    throw cannotWrite(path, error);
  }
}

export function writeGeneratedFile(path: string, text: string): void {
  replaceFile(path, text + checksumLine(text));
}
