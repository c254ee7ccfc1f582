import { accessSync, constants, existsSync, mkdirSync, realpathSync, statSync } from "node:fs";
import { dirname } from "node:path";
import { InputError, messageOf } from "../../protocol/errors.js";
import { replaceFile } from "../../storage/atomic-write.js";
import type { CompareResult } from "./result.js";

/** Checks the place before the runs, and returns what writes the file after them. */
export function prepareJUnit(file: string | undefined): (result: CompareResult) => Promise<void> {
  if (file === undefined) return async () => undefined;
  try {
    // It will be replaced, which must not happen to a folder or a device.
    if (file === "" || statSync(file, { throwIfNoEntry: false })?.isFile() === false) throw new Error("name a file");
    mkdirSync(dirname(file), { recursive: true });
    accessSync(dirname(file), constants.W_OK);
  } catch (error) {
    throw new InputError(`Cannot write --junit ${file}: ${messageOf(error)}`);
  }
  return async (result) => {
    const { toJUnit } = await import("./junit.js");
    replaceFile(existsSync(file) ? realpathSync(file) : file, toJUnit(result));
  };
}
