import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { expect, onTestFinished } from "vitest";
import { loadInputs } from "../../src/config/inputs.js";
import { InputError } from "../../src/protocol/errors.js";

/** A folder with these files, which lasts as long as the test. */
export function folderWith(files) {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), "fleet-chaos é ")));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
  }
  return folder;
}

/** Loads scenario.yaml, fleet.yaml and watchdog.yaml, each if it is among the files. */
export function load(files, set = [], folder = folderWith(files)) {
  const path = (kind) => (`${kind}.yaml` in files ? join(folder, `${kind}.yaml`) : undefined);
  const watchdog = path("watchdog") ?? "none";
  return loadInputs({ scenario: path("scenario") ?? "healthy", fleet: path("fleet"), watchdog, set });
}

/** The lines of the refusal, without the folder's path. */
export function problems(files, set = []) {
  const folder = folderWith(files);
  try {
    load(files, set, folder);
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    return error.message.replaceAll(`${folder}/`, "").split("\n");
  }
  return [];
}

/** Matches a problem at that place which says so. */
export function at(place, cause) {
  const escape = (text) => text.replace(/[^\w\s]/g, "\\$&");
  return expect.stringMatching(new RegExp(`^${escape(place)}[:\\d]*: .*${escape(cause)}`));
}
