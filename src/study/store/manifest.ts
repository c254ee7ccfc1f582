// `study.json`: what a folder's runs are runs of.
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import { InputError, messageOf } from "../../protocol/errors.js";
import { parseJsonBytes } from "../../text/json.js";
import { quote } from "../../text/format.js";
import { MANIFEST_FILE } from "../../storage/results-folder.js";
import { writeIfAbsent } from "../../storage/atomic-write.js";
import { changesBetween } from "../../config/diff.js";
import { formatChange } from "../format.js";
import { digestOf, type Outline, type Plan } from "../plan.js";

const STUDY_VERSION = 1;

/** Part `index` of `count`, counting from 1. */
export interface Shard {
  index: number;
  count: number;
}

export interface StoredOutline extends Outline {
  /** Of the plan. */
  digest: string;
  shard: Shard | null;
}

const versioned = z.object({ kind: z.literal("study"), version: z.number() });
const stored = z.object({
  digest: z.string(),
  shard: z.object({ index: z.int().min(1), count: z.int().min(1) }).nullable(),
  commands: z.array(z.string()),
  // The digest vouches for it.
  plan: z.custom<Plan>((plan) => typeof plan === "object" && plan !== null),
});

/** One that is there stays, whoever wrote it. */
export function writeOutline(folder: string, { digest, shard, commands, plan }: StoredOutline): void {
  const outline = { kind: "study", version: STUDY_VERSION, digest, shard, commands, plan };
  writeIfAbsent(join(folder, MANIFEST_FILE), `${JSON.stringify(outline, null, 2)}\n`);
}

export function readOutline(folder: string): StoredOutline | undefined {
  const file = join(folder, MANIFEST_FILE);
  if (!existsSync(file)) return undefined;
  const damaged = (cause: string): InputError =>
    new InputError(`${file} ${cause}; run that study or shard again into an empty folder`);
  let json: unknown;
  try {
    json = parseJsonBytes(readFileSync(file));
  } catch (error) {
    throw damaged(`cannot be read (${quote(messageOf(error))})`);
  }
  const version = versioned.safeParse(json).data?.version;
  if (version === undefined) throw damaged("is no study's file");
  if (version !== STUDY_VERSION) {
    throw new InputError(
      `${file} has version ${version}, and this fleet-chaos reads ${STUDY_VERSION}. Update fleet-chaos.`,
    );
  }
  const outline = stored.safeParse(json).data;
  if (outline !== undefined && outline.digest === digestOf(outline.plan)) return outline;
  const isSorted = outline !== undefined && Object.keys(outline.plan).indexOf("simulator") > 1;
  throw damaged(
    isSorted ? "has had its keys put in another order, which its digest forbids" : "was changed or damaged",
  );
}

/** The first thing in which two plans differ, in the words of the flags and files that it came from. */
export function describeMismatch(one: Plan, other: Plan): string {
  const [before, after] = [partsOf(one), partsOf(other)];
  const [change] = before.flatMap((part, position) => changesBetween(part, after[position]));
  return change === undefined ? "the order of some settings, or a detector's folder" : formatChange(change);
}

function partsOf({ scenarios, ...settings }: Plan): object[] {
  const names = scenarios.map(({ inputs }) => inputs.scenario.name).join(" ");
  const label = { measure: "side", compare: "candidate", sweep: "point", ablation: "side" }[settings.command];
  const sides = scenarios.flatMap((scenario) => scenario.sides);
  return [
    { ...settings, scenarios: names, points: scenarios[0]?.sides.length },
    ...scenarios.map(({ inputs }) => inputs),
    ...sides.map(({ watchdog, fleet, changes }) => ({
      [label]: { watchdog, fleet, ...Object.fromEntries(changes.map(({ path, to }) => [path, to])) },
    })),
  ];
}
