import { accessSync, constants, existsSync, mkdirSync, realpathSync, statSync } from "node:fs";
import { dirname } from "node:path";
import { InputError, messageOf } from "../../protocol/errors.js";
import { replaceFile } from "../../storage/atomic-write.js";
import type { CompareResult } from "./result.js";

/** Checks the path now, so that a bad one fails before the runs. Returns the function that writes the file. */
export function prepareJUnit(file: string | undefined): (result: CompareResult) => Promise<void> {
  if (file === undefined) return async () => undefined;
  try {
    // The path will be replaced, so it must not be a folder or a device.
    if (file === "" || statSync(file, { throwIfNoEntry: false })?.isFile() === false) throw new Error("name a file");
    mkdirSync(dirname(file), { recursive: true });
    accessSync(dirname(file), constants.W_OK);
  } catch (error) {
    throw new InputError(`Cannot write --junit ${file}: ${messageOf(error)}`);
  }
  return async (result) => {
    const { toJUnit } = await import("./junit-xml.js");
    replaceFile(existsSync(file) ? realpathSync(file) : file, toJUnit(result));
  };
}
