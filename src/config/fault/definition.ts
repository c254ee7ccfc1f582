// A team's own fault, from its keys to checked values.
import type { z } from "zod";
import { faults } from "../../faults/index.js";
import { toolsMatching } from "../../faults/common/own-fault.js";
import { toolsOfAnyAgent } from "../../fleet/agent/own-settings.js";
import { UNKNOWN } from "../../protocol/alarm.js";
import type { FleetSpec } from "../../protocol/inputs.js";
import type { FaultDefinition } from "../../protocol/own-fault.js";
import { mcpServerOf } from "../../telemetry/tool-calls/mcp-tool-names.js";
import { quote } from "../../text/format.js";
import { canonical, nearest, suggest } from "../../text/names.js";
import { kebab } from "../common-fields.js";
import { check, type Draft } from "../files/check-schema.js";
import type { Problems } from "../files/problems.js";
import { closest, find, keyOf, mostLikelyCause, type Mapping, type Tree } from "../files/tree.js";
import { readPattern } from "../tripwires/read-tripwires.js";
import { BUILT_INS } from "../tripwires/schema.js";
import { faultSchema } from "./schema.js";

type FaultDraft = Draft<z.output<typeof faultSchema>>;

const TOOL_REMEDIES = ["grant_permission", "disable_tool"] as const;
const KEYS = Object.keys(faultSchema.shape);

/** The name is given even where the rest has a problem, so that whatever refers to it is not reported too. */
export function readDefinition(
  map: Mapping,
  fileName: string | undefined,
  problems: Problems,
): { name?: string; definition?: FaultDefinition } {
  const before = problems.count;
  const draft = check(faultSchema, map, problems) ?? {};
  const name = readName(draft, map, fileName, problems);
  const calls = draft.calls && readPattern(draft.calls, closest(map, "calls"), problems);
  const choices = { map, draft, problems };
  requireOne(["calls", "turns"], "calls: { tool: Bash }, or turns: true for requests to the model", choices);
  requireOne(["error", "hang", "delay", "result"], "error: TEXT, hang: true, delay: 2m or result: TEXT", choices);
  if (draft.turns && draft.result && !calls) {
    problems.addAtKey(closest(map, "result"), "result is a tool's answer; with turns, give error, hang or delay");
  }
  for (const action of draft.turns ? TOOL_REMEDIES : []) {
    const position = draft.cured_by?.indexOf(action) ?? -1;
    if (position < 0) continue;
    problems.add(
      closest(map, "cured_by", position),
      `${action} acts on a tool, so it cannot end a fault of turns; name another remedy`,
    );
  }
  if (draft.scope === "infrastructure" && draft.cured_by?.length === 0 && !isMisspelt("cured_by", map)) {
    const message = "no restart ends a fault of the infrastructure; add what does, such as cured_by: [page_human]";
    problems.add(closest(map, "scope"), message);
  }
  if (problems.count > before) return { name };
  const { description, scope, turns, error, hang, delay, result, share, pace, cured_by } = draft;
  const given = Object.entries({ calls, turns, error, hang, delay, result }).filter(([, value]) => value);
  const rest = { ...Object.fromEntries(given), share, pace, cured_by: [...new Set(cured_by)] };
  return { name, definition: { name, description, scope, ...rest } as FaultDefinition };
}

function readName(
  draft: FaultDraft,
  map: Mapping,
  fileName: string | undefined,
  problems: Problems,
): string | undefined {
  const written = find(map, "name") ? draft.name : fileName;
  const report = (message: string): undefined => void problems.add(closest(map, "name"), message);
  if (written === undefined) {
    const isReported = find(map, "name") !== undefined || isMisspelt("name", map);
    return isReported ? undefined : report("lacks name, which is also its diagnosis; add it");
  }
  const name = kebab(written.normalize());
  if (!/^[\p{L}\d][\p{L}\p{M}\d-]{0,99}$/u.test(name)) {
    return report(`${quote(written)} cannot name a fault; give a name of up to 100 letters, digits and -`);
  }
  const taken = canonical(name, [...Object.keys(faults), ...BUILT_INS, UNKNOWN]);
  if (taken === undefined) return name;
  const builtIn = `${quote(taken)} is a built-in ${Object.hasOwn(faults, taken) ? "fault" : "diagnosis"}`;
  return report(`${builtIn}; give yours another name, such as our-${taken}`);
}

/** A switch that is off counts as absent. */
function requireOne(
  keys: (keyof FaultDraft)[],
  examples: string,
  { map, draft, problems }: { map: Mapping; draft: FaultDraft; problems: Problems },
): void {
  const given = keys.flatMap((key) => (draft[key] === false ? [] : (find(map, key) ?? [])));
  const [first, second] = given;
  if (first === undefined && !keys.some((key) => isMisspelt(key, map))) {
    problems.add(map, `lacks one of ${keys.join(", ")}; add ${examples}`);
  }
  if (first === undefined || second === undefined) return;
  const message = `a fault has only one of ${keys.join(", ")}, and this has ${given.map(keyOf).join(" and ")}`;
  problems.addAtKey(mostLikelyCause(second, ...given), `${message}; keep one, or write a fault for each`);
}

/** The unknown key has been reported, with this one as its likely meaning. */
function isMisspelt(key: string, map: Mapping): boolean {
  return [...map.entries.values()].some(
    (entry) => !canonical(keyOf(entry), KEYS) && nearest(keyOf(entry), KEYS) === key,
  );
}

/** A pattern that no tool fits would give a run in which nothing happens. */
export function checkAgainstFleet(
  { calls, cured_by }: FaultDefinition,
  map: Tree,
  fleet: FleetSpec,
  problems: Problems,
): void {
  if (calls === undefined) return;
  const tools = Object.entries(toolsOfAnyAgent(fleet)).map(([name, spec]) => ({ name, ...spec }));
  const names = tools.map(({ name }) => name);
  const before = problems.count;
  calls.tool?.forEach((pattern, position) => {
    if (toolsMatching({ tool: [pattern] }, tools).length > 0) return;
    const message = `no tool of the fleet ${quote(fleet.name)} matches ${quote(pattern)}`;
    const advice = `add one to the fleet's tools, or ${suggest(pattern.replaceAll("*", ""), names)}`;
    problems.add(closest(map, "calls", "tool", position), `${message}; ${advice}`);
  });
  if (problems.count > before) return;
  const matching = toolsMatching(calls, tools);
  const builtIn = matching.find(({ name }) => mcpServerOf(name) === undefined);
  if (builtIn && cured_by.includes("disable_tool")) {
    const message = `disable_tool takes only MCP tools away, and calls matches ${quote(builtIn.name)}; name another remedy`;
    problems.add(closest(map, "cured_by", cured_by.indexOf("disable_tool")), message);
  }
  if (matching.length === 0) {
    problems.add(
      closest(map, "calls", "command"),
      "only a shell runs a command, and tool names none; remove one of them",
    );
  } else if (matching.every(({ weight, kind }) => weight === 0 && kind !== "shell" && kind !== "read")) {
    const message = `no agent calls ${quote(matching[0]?.name)}, since its weight is 0; raise that in the fleet`;
    problems.add(closest(map, "calls"), message);
  }
}
