// How a healthy agent's calls fail.
import type { CallErrorKind, ToolSpec } from "../../protocol/inputs.js";
import type { Random } from "../../sim/random.js";
import { COMMAND_FAILED } from "../error-texts.js";
import type { Call, Tool } from "./call.js";
import { vocabulary } from "./fake-names.js";

export const TIMEOUT_S = 60;

const ORDINARY_ERROR_TEXTS: Partial<Record<ToolSpec["kind"], string>> = {
  read: "File does not exist",
  search: "Path does not exist",
  shell: COMMAND_FAILED,
  subagent: "The subagent ended without an answer",
};
const VERBS = ["get", "list", "find", "fetch"];
/** The harness turns an invalid call down before any tool runs. */
const INVALID_CALL_S = 0.01;

export type FailureKind = CallErrorKind | "other";

export function drawFailureKind({ errors }: Tool, random: Random): FailureKind {
  let rest = random.next();
  for (const kind in errors) if ((rest -= errors[kind as CallErrorKind] ?? 0) < 0) return kind as CallErrorKind;
  return "other";
}

export function makeFail(call: Call, kind: FailureKind, random: Random): void {
  call.fails = true;
  if (kind === "unknown_tool" || kind === "bad_arguments") {
    return makeInvalid(call, kind, inventName(random.pick(vocabulary().symbols), random));
  }
  const { server, kind: toolKind } = call.tool;
  const ordinary = kind === "other" && server === undefined ? ORDINARY_ERROR_TEXTS[toolKind] : undefined;
  call.summary = ordinary ?? "";
  if (kind !== "other") call.error = kind;
  else if (ordinary === undefined) call.error = toolKind === "edit" ? "edit_error" : "tool_error";
  else if (call.error !== undefined) call.error = undefined;
  if (kind === "timeout") call.time_s = TIMEOUT_S;
}

export const inventName = (symbol: string, random: Random): string => `${random.pick(VERBS)}_${symbol}`;

/** Gives the call a tool or an argument of this name, which does not exist. */
export function makeInvalid(call: Call, kind: "unknown_tool" | "bad_arguments", name: string): void {
  call.fails = true;
  call.time_s = INVALID_CALL_S;
  call.error = kind;
  call.summary = name;
  if (kind === "unknown_tool") {
    call.tool = { ...call.tool, name };
    call.permission = name;
  } else {
    call.args = { ...call.args, [name]: true };
  }
}
