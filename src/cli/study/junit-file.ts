import { accessSync, constants, mkdirSync, statSync } from "node:fs";
import { dirname } from "node:path";
import { InputError, messageOf, RunError } from "../../protocol/errors.js";
import { writeWhole } from "../../run/folder.js";
import type { CompareResult } from "../../study/comparison.js";

/** Checks the place before the runs, and returns what writes the file after them. */
export function prepareJUnit(file: string | undefined): (result: CompareResult) => Promise<void> {
  if (file === undefined) return async () => undefined;
  try {
    if (file === "" || statSync(file, { throwIfNoEntry: false })?.isDirectory()) throw new Error("name a file");
    mkdirSync(dirname(file), { recursive: true });
    accessSync(dirname(file), constants.W_OK);
  } catch (error) {
    throw new InputError(`Cannot write --junit ${file}: ${messageOf(error)}`);
  }
  return async (result) => {
    const { toJUnit } = await import("../../study/output/junit.js");
    try {
      writeWhole(file, toJUnit(result));
    } catch (error) {
      throw new RunError(`Cannot write --junit ${file}: ${messageOf(error)}`);
    }
  };
}
