// Reads and writes `study.json`, which says which study a folder's runs belong to.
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
import { allScenariosOf, digestOf, type StudyDefinition, type StudyPlan } from "../plan.js";
import { findChangedFile } from "../recorded/file-hashes.js";

const STUDY_VERSION = 1;

/** Part `index` of `count`, counting from 1. */
export interface Shard {
  index: number;
  count: number;
}

export interface StudyManifest extends StudyDefinition {
  /** The hash of the plan. */
  digest: string;
  shard: Shard | null;
}

const versionSchema = z.object({ kind: z.literal("study"), version: z.number() });
const manifestSchema = z.object({
  digest: z.string(),
  shard: z.object({ index: z.int().min(1), count: z.int().min(1) }).nullable(),
  commands: z.array(z.string()),
  // The plan needs no schema, because it is checked against the digest.
  plan: z.custom<StudyPlan>((plan) => typeof plan === "object" && plan !== null),
});

/** Never overwrites an existing manifest, whoever wrote it. */
export function writeManifest(folder: string, { digest, shard, commands, plan }: StudyManifest): void {
  const manifest = { kind: "study", version: STUDY_VERSION, digest, shard, commands, plan };
  writeIfAbsent(join(folder, MANIFEST_FILE), `${JSON.stringify(manifest, null, 2)}\n`);
}

export function readManifest(folder: string): StudyManifest | undefined {
  const file = join(folder, MANIFEST_FILE);
  if (!existsSync(file)) return undefined;
  const damagedError = (cause: string): InputError =>
    new InputError(`${file} ${cause}; run that study or shard again into an empty folder`);
  let json: unknown;
  try {
    json = parseJsonBytes(readFileSync(file));
  } catch (error) {
    throw damagedError(`cannot be read (${quote(messageOf(error))})`);
  }
  const version = versionSchema.safeParse(json).data?.version;
  if (version === undefined) throw damagedError("is no study's file");
  if (version !== STUDY_VERSION) {
    throw new InputError(
      `${file} has version ${version}, and this fleet-chaos reads ${STUDY_VERSION}. Update fleet-chaos.`,
    );
  }
  const manifest = manifestSchema.safeParse(json).data;
  if (manifest !== undefined && manifest.digest === digestOf(manifest.plan)) return manifest;
  const isSorted = manifest !== undefined && Object.keys(manifest.plan).indexOf("simulator") > 1;
  throw damagedError(
    isSorted ? "has had its keys put in another order, which its digest forbids" : "was changed or damaged",
  );
}

/** Describes the first difference between two plans, in terms of the user's flags and files. */
export function describeMismatch(one: StudyPlan, other: StudyPlan): string {
  for (const { inputs, files } of one.recorded ?? []) {
    const twin = other.recorded?.find((history) => history.inputs.scenario.name === inputs.scenario.name);
    const changed = twin && findChangedFile(files, twin.files);
    if (changed !== undefined) return `the history of ${quote(inputs.scenario.name)} differs in ${changed}`;
  }
  const [before, after] = [comparablePartsOf(one), comparablePartsOf(other)];
  const [change] = before.flatMap((part, position) => changesBetween(part, after[position]));
  return change === undefined ? "the order of some settings, or a detector's folder" : formatChange(change);
}

function comparablePartsOf(plan: StudyPlan): object[] {
  const scenarios = allScenariosOf(plan);
  const settings = { ...plan, recorded: undefined };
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
