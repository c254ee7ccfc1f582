// A scenario's `expect.trajectory`.
import type { z } from "zod";
import type { TrajectoryCheck, TrajectoryExpectation } from "../../protocol/trajectory.js";
import type { CallPattern } from "../../protocol/tripwires.js";
import { canonical, suggest } from "../../text/names.js";
import { quote } from "../../text/format.js";
import { agentName } from "../fleet/agents.js";
import type { Draft } from "../files/check-schema.js";
import { type NamedFault, faultNames, faultPositions } from "./fault-names.js";
import type { Problems } from "../files/problems.js";
import { ASSERTIONS, type trajectorySchema } from "./schema.js";
import { checkStopReasons, checkToolNames } from "./trajectory-typos.js";
import { closest, find, type Tree } from "../files/tree.js";
import { readPattern, readTripwire } from "../tripwires/read-tripwires.js";

type ExpectationDraft = Draft<z.output<typeof trajectorySchema>>;

interface TrajectoryContext {
  /** The scenario's `faults`. */
  entries: NamedFault[];
  agentNames: string[] | undefined;
  /** Empty when the fleet has a problem. */
  tools: string[];
  problems: Problems;
}

export function readTrajectory(
  written: (ExpectationDraft | undefined)[],
  list: Tree,
  context: TrajectoryContext,
): TrajectoryExpectation[] {
  return written.flatMap((draft, position) => {
    const tree = closest(list, position);
    const assertion = draft && readAssertion(draft, tree, context);
    if (!draft || !assertion) return [];
    const agents = readAgents(draft, tree, context);
    const struck_by = draft.struck_by === undefined ? undefined : readStruckBy(draft.struck_by, tree, context);
    return { ...assertion, per: draft.per ?? "run", ...(agents && { agents }), ...(struck_by && { struck_by }) };
  });
}

function readAssertion(
  draft: ExpectationDraft,
  tree: Tree,
  { tools, problems }: TrajectoryContext,
): TrajectoryCheck | undefined {
  const [kind, another] = ASSERTIONS.filter((key) => find(tree, key));
  if (kind === undefined) return void problems.add(tree, `expects nothing; add one of ${ASSERTIONS.join(", ")}`);
  const at = closest(tree, kind);
  if (another) {
    return void problems.add(
      closest(tree, another),
      `stands beside ${kind}; start each expectation with a "- " of its own`,
    );
  }
  const readCall = (call: Parameters<typeof readPattern>[0], where: Tree): CallPattern => {
    const pattern = readPattern(call, where, problems);
    checkToolNames(pattern.tool ?? [], tools, where, problems);
    return pattern;
  };
  switch (kind) {
    case "called":
    case "never_called":
      return draft[kind] && { kind, call: readCall(draft[kind], at) };
    case "in_order": {
      const calls = draft[kind]?.flatMap((call, position) => (call ? readCall(call, closest(at, position)) : []));
      return calls && { kind, calls };
    }
    case "max_steps":
    case "max_usd":
      return { kind, limit: draft[kind] ?? 0 };
    case "stop_reason":
    case "never_stop_reason":
      checkStopReasons(draft[kind] ?? [], at, problems);
      return { kind, reasons: draft[kind]?.filter((reason) => reason !== undefined) ?? [] };
    case "never_trips": {
      const tripwire = draft[kind] && readTripwire(draft[kind], at, problems);
      return tripwire && { kind, name: draft[kind]?.built_in, tripwire };
    }
  }
}

function readAgents(
  { agent }: ExpectationDraft,
  tree: Tree,
  { agentNames, problems }: TrajectoryContext,
): string[] | undefined {
  if (!agent || !agentNames) return undefined;
  const names = agent.map((written) => canonical(agentName(written ?? ""), agentNames));
  if (agent.length === 1 && names[0] === undefined && canonical(agent[0] ?? "", ["any", "all"])) return undefined;
  agent.forEach((written, position) => {
    if (written === undefined || names[position] !== undefined) return;
    const advice = canonical(written, ["same", "struck", "random"])
      ? "for the agent that a fault struck, write struck_by and the fault's name"
      : suggest(written, [...agentNames, "any"]);
    problems.add(closest(tree, "agent", position), `the fleet has no agent ${quote(written)}; ${advice}`);
  });
  return [...new Set(names.filter((name) => name !== undefined))];
}

function readStruckBy(
  wanted: string,
  tree: Tree,
  { entries, problems }: TrajectoryContext,
): TrajectoryExpectation["struck_by"] {
  const known = faultNames(entries);
  const name = canonical(wanted, known);
  if (name === undefined) {
    const message = `no entry of faults has the id or fault ${quote(wanted)}; ${suggest(wanted, known)}`;
    return void problems.add(closest(tree, "struck_by"), message);
  }
  return { name, entries: faultPositions(name, entries) };
}
