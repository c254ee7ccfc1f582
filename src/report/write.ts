import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import { InputError, messageOf } from "../protocol/errors.js";
import { RESULT_VERSION } from "../protocol/result.js";
import { quote } from "../protocol/values.js";
import { RECORD_FILE, RESULT_FILE } from "../run/folder.js";
import { OUTLINE_FILE } from "../study/store/outline.js";
import { isSomeoneElses, writeOwn } from "./own-file.js";
import { readAccount } from "./run/account.js";
import { runPage } from "./run/page.js";
import { postmortem } from "./run/postmortem.js";
import { scanPage } from "./scan.js";
import { comparePage } from "./study/compare.js";
import { measurePage } from "./study/measure.js";
import { sweepPage } from "./study/sweep.js";

export const REPORT_FILE = "report.html";
export const POSTMORTEM_FILE = "postmortem.md";

const PAGES = new Map<string, (result: never) => string>([
  ["measure", measurePage],
  ["compare", comparePage],
  ["sweep", sweepPage],
  ["scan", scanPage],
]);

const versioned = z.looseObject({ kind: z.string(), version: z.number() });

/**
 * Makes `report.html` from what the folder holds, and gives its path. A run also gets a `postmortem.md`, unless it has
 * one that has been edited.
 */
export async function writeReport(folder: string, signal?: AbortSignal): Promise<string> {
  const [path, record, notes] = [join(folder, REPORT_FILE), join(folder, RECORD_FILE), join(folder, POSTMORTEM_FILE)];
  const account = existsSync(record) ? await readAccount(record, signal) : undefined;
  const page = account ? runPage(account) : resultPage(folder);
  if (isSomeoneElses(path)) throw new InputError(`${path} was edited, or is not from fleet-chaos. Move it away first.`);
  writeOwn(path, page);
  if (account && !isSomeoneElses(notes)) writeOwn(notes, postmortem(account));
  return path;
}

function resultPage(folder: string): string {
  const file = join(folder, RESULT_FILE);
  if (!existsSync(file)) {
    throw new InputError(
      existsSync(join(folder, OUTLINE_FILE))
        ? `The study in ${folder} has not finished. To go on, give its command again with this folder as --out.`
        : `${folder} holds no ${RECORD_FILE} or ${RESULT_FILE}. Name the folder of one run, study or scan, such as runs/latest.`,
    );
  }
  try {
    const result = versioned.safeParse(JSON.parse(readFileSync(file, "utf8"))).data;
    if (result === undefined) throw new InputError(`${file} is not a result of fleet-chaos.`);
    return pageFor(file, result)(result as never);
  } catch (error) {
    if (error instanceof InputError) throw error;
    throw new InputError(`${file} cannot be read (${quote(messageOf(error))}). Copy it again, or repeat its command.`);
  }
}

function pageFor(file: string, { kind, version }: z.infer<typeof versioned>): (result: never) => string {
  if (version !== RESULT_VERSION) {
    throw new InputError(
      `${file} has version ${version}, and this fleet-chaos reads ${RESULT_VERSION}. Update fleet-chaos.`,
    );
  }
  if (kind === "run") throw new InputError(`A run's report needs its ${RECORD_FILE}. Put that beside ${file}.`);
  if (kind === "shard")
    throw new InputError(`${file} is one shard's. Merge the shards, which writes the study's report.`);
  const page = PAGES.get(kind);
  if (page === undefined) throw new InputError(`${file} is of the kind ${quote(kind)}, which has no report.`);
  return page;
}
