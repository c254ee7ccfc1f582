import { existsSync, readFileSync } from "node:fs";
import type { z } from "zod";
import { builtInFile, builtInNames, fileAt, KINDS, readMap, type BuiltInKind } from "../../config/files/open.js";
import { loadInputs } from "../../config/inputs.js";
import { formatDefault } from "../../config/format-default.js";
import { runbookYaml } from "../../config/watchdog/built-in-runbook.js";
import { type Fault, modeOf } from "../../faults/fault.js";
import { faultOf } from "../../faults/index.js";
import { InputError } from "../../protocol/errors.js";
import { canonical, nearest } from "../../text/names.js";
import { quote } from "../../text/format.js";
import { readFaultFile } from "../../config/fault/fault-key.js";
import { isFaultFile } from "../../config/file-kinds.js";
import { Problems } from "../../config/files/problems.js";
import { readText } from "../../config/files/read-text.js";
import { ownFault } from "../../faults/common/own-fault.js";
import type { FaultDefinition } from "../../protocol/own-fault.js";
import { describeCures } from "../shared/describe-cures.js";
import { EXIT } from "../shared/exit-codes.js";
import { sanitize, table } from "../../terminal/terminal.js";

const SHOWN_KINDS: BuiltInKind[] = [...KINDS, "exercise"];

/** Prints valid YAML, so that it can be saved and edited. Every fault has a scenario of its name. */
export function show(wanted: string): number {
  const builtIns = SHOWN_KINDS.flatMap((kind) => builtInNames(kind).map((name) => ({ name, kind })));
  const names = [...builtIns.map(({ name }) => name), "runbook"];
  const known = canonical(wanted, names);
  if (known === "runbook") {
    console.log(runbookYaml().trimEnd());
    return EXIT.pass;
  }
  const found = builtIns.find(({ name }) => name === known);
  if (found === undefined && /[./\\]/.test(wanted) && existsSync(wanted)) return showFile(wanted);
  if (found === undefined) {
    const near = nearest(wanted, names);
    const advice = near === undefined ? "fleet-chaos list has their names" : `did you mean ${quote(near)}?`;
    throw new InputError(`There is no built-in ${quote(wanted)}; ${advice}`);
  }
  const text = readFileSync(builtInFile(found.kind, found.name).path, "utf8").trimEnd();
  const notes = found.kind === "scenario" || found.kind === "exercise" ? describeFaultsOf(found.name) : [];
  return printWithNotes(text, notes);
}

function showFile(path: string): number {
  const [file, problems] = [fileAt(path), new Problems()];
  const notes = isFaultFile(problems.orThrow(readMap(file, problems)))
    ? [describeOwnFault(problems.orThrow(readFaultFile(path, problems).definition))]
    : describeFaultsOf(path);
  const text = problems.orThrow(readText(file.path, file, problems)).trimEnd();
  return printWithNotes(text.split(/\r?\n/).map(sanitize).join("\n"), notes);
}

function printWithNotes(text: string, notes: string[]): number {
  console.log([text, ...notes.map((note) => note.replace(/^/gm, "# "))].join("\n\n"));
  return EXIT.pass;
}

function describeFaultsOf(scenario: string): string[] {
  const notes = loadInputs({ scenario }).scenario.faults.map((entry) =>
    entry.definition ? describeOwnFault(entry.definition) : describeFault(faultOf(entry) as Fault),
  );
  return [...new Set(notes)];
}

function describeOwnFault(definition: FaultDefinition): string {
  const [fault, entry] = [ownFault(definition), { fault: definition.name, definition, with: {} }];
  const lines = [
    `${fault.name}: ${fault.summary}`,
    modeOf(fault, {}).summary,
    `It is cured by ${describeCures(entry)}.`,
  ];
  return lines.map(sanitize).join("\n");
}

function describeFault({ name, summary, options, modes }: Fault): string {
  const defaults = options.parse({});
  const rows = Object.entries<z.ZodType>(options.shape).flatMap(([option, schema]) => {
    const setting = (value: string): string => `  ${option}: ${value}`;
    if (option !== "mode") return [[setting(formatDefault(defaults[option], schema)), schema.description ?? ""]];
    return Object.entries(modes).map(([mode, way]) => [
      setting(mode),
      `${way.summary}${mode === defaults.mode ? " The default." : ""}`,
    ]);
  });
  const settings =
    rows.length === 0 ? ["It has no options."] : ["Its options, for `with`, and their defaults:", table([], rows)];
  return [`${name}: ${summary}`, ...settings].join("\n");
}
