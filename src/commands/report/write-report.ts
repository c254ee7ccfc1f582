import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import { InputError, messageOf } from "../../protocol/errors.js";
import { jsonIn } from "../../text/json.js";
import { RESULT_VERSION } from "../../protocol/result.js";
import { quote } from "../../text/format.js";
import { OUTLINE_FILE, pinned, RECORD_FILE, RESULT_FILE } from "../../storage/results-folder.js";
import type { OnRead } from "../../storage/record-reader.js";
import { isSomeoneElses, writeOwn } from "../../storage/generated-file.js";

export const REPORT_FILE = "report.html";
export const POSTMORTEM_FILE = "postmortem.md";

type Draw = (result: never) => string;

// A run should not wait for what only a study needs, nor a study for the fleet.
const PAGES = new Map<string, () => Promise<Draw>>([
  ["measure", async () => (await import("../measure/page.js")).measurePage],
  ["compare", async () => (await import("../compare/page.js")).comparePage],
  ["ablation", async () => (await import("../compare/ablation/page.js")).ablationPage],
  ["sweep", async () => (await import("../sweep/page.js")).sweepPage],
  ["scan", async () => (await import("../scan/page.js")).scanPage],
]);

const versioned = z.looseObject({ kind: z.string(), version: z.number() });

/**
 * Makes `report.html` from what the folder holds, and gives its path. A run also gets a `postmortem.md`, unless it has
 * one that has been edited.
 */
export async function writeReport(given: string, signal?: AbortSignal, onRead?: OnRead): Promise<string> {
  const folder = pinned(given);
  const [path, record, notes] = [join(folder, REPORT_FILE), join(folder, RECORD_FILE), join(folder, POSTMORTEM_FILE)];
  const run = existsSync(record)
    ? await (await import("../run/report/documents.js")).documentsOf(record, signal, onRead)
    : undefined;
  const page = run?.page ?? (await resultPage(folder));
  if (isSomeoneElses(path)) throw new InputError(`${path} was edited, or is not from fleet-chaos. Move it away first.`);
  writeOwn(path, page);
  if (run && !isSomeoneElses(notes)) writeOwn(notes, run.postmortem);
  return join(given, REPORT_FILE);
}

async function resultPage(folder: string): Promise<string> {
  const file = join(folder, RESULT_FILE);
  if (!existsSync(file)) {
    throw new InputError(
      existsSync(join(folder, OUTLINE_FILE))
        ? `The study in ${folder} has not finished. To go on, give its command again with this folder as --out.`
        : `${folder} holds no ${RECORD_FILE} or ${RESULT_FILE}. Name the folder of one run, study or scan, such as runs/latest.`,
    );
  }
  try {
    const stored = jsonIn(readFileSync(file));
    const header = versioned.safeParse(stored).data;
    if (header === undefined) throw new InputError(`${file} is not a result of fleet-chaos.`);
    const draw = await pageFor(file, header);
    const { checkResult } = await import("./result-schemas.js");
    checkResult(file, header.kind, stored);
    return draw(stored as never);
  } catch (error) {
    if (error instanceof InputError) throw error;
    throw new InputError(`${file} cannot be read (${quote(messageOf(error))}). Copy it again, or repeat its command.`);
  }
}

function pageFor(file: string, { kind, version }: z.infer<typeof versioned>): Promise<Draw> {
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
  return page();
}
