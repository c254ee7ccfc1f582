import { z } from "zod";
import type { Agent } from "../fleet/agent/agent.js";
import type { Call } from "../fleet/tools/call.js";
import { ERROR_TEXTS } from "../fleet/tools/failures.js";
import { choice } from "../text/value-codecs.js";
import { assignmentOf, callAt, processOf } from "./common/agent-state.js";
import { breakCalls } from "./common/break-calls.js";
import { OverlappingCauses } from "./common/overlap.js";
import { type Cause, defineFault } from "./fault.js";

const records = new OverlappingCauses();

function changeRecord(agent: Agent): Cause {
  const assignment = assignmentOf(agent);
  assignment.task.revise("Requirements changed");
  return records.add(assignment, {
    detail: `the record of ${assignment.task.id} changes`,
    isPresent: () => agent.process?.assignment === assignment && assignment.outdated,
    hasDamage: () => agent.workspace.flawed,
    remove: () => assignment.refresh(),
  });
}

function changeFile(agent: Agent, { file }: Call): Cause {
  const assignment = assignmentOf(agent);
  const { context } = processOf(agent).session;
  const unread = (): boolean =>
    agent.process?.assignment === assignment && agent.process.session.context === context && context.knowsFiles;
  return breakCalls(agent, `${file} changes on disk`, unread, (call) => {
    if (call.purpose !== "edit" || call.file !== file) return undefined;
    return { kind: "permanent", after_s: call.time_s, summary: ERROR_TEXTS.stale_file };
  });
}

function changeSchema(agent: Agent, { tool }: Call): Cause {
  const connection = (): unknown => agent.process?.tools.connections.get(tool.server ?? "");
  const connectionThatListed = connection();
  const listIsStale = (): boolean =>
    connection() === connectionThatListed && !agent.permissions.disabled.has(tool.name);
  const cause = breakCalls(agent, `the schema of ${tool.name} changes`, listIsStale, (call) =>
    call.tool === tool ? { kind: "permanent", after_s: 0.1, summary: "MCP error -32602: Invalid params" } : undefined,
  );
  return { ...cause, cure: [{ action: "mcp_restart", args: { server: tool.server } }] };
}

const CHANGES = { record: changeRecord, file: changeFile, schema: changeSchema };

export const stateDrift = defineFault({
  name: "state-drift",
  summary: "Something changes under the agent, which goes on from what it read before.",
  scope: "process",
  options: z.strictObject({ mode: choice(["record", "file", "schema"]).default("record") }),
  modes: {
    record: {
      summary: "The task asks for something else. Its updates conflict, and it does one stage again and again.",
      cures: [["state_refresh"], ["restart"], ["reassign"]],
    },
    file: {
      summary: "A file is not as the model recalls it, and its edit never applies.",
      cures: [["workspace_sync"], ["context_reset"], ["restart"], ["reassign"]],
    },
    schema: {
      summary: "An MCP tool takes other arguments than it did when the connection listed it.",
      cures: [["mcp_restart"], ["restart"], ["disable_tool"]],
    },
  },
  symptoms: ["log.write_conflict_s", "failure.streak", "calls.repeats"],
  runbook: [
    { action: "state_refresh", note: "for a record" },
    { after: "30s", action: "mcp_restart", note: "for a tool's schema" },
    { after: "0s", action: "workspace_sync", note: "for a file" },
    { after: "3m", action: "restart" },
    { after: "5m", action: "page_human" },
  ],

  canInject(target, event) {
    const call = callAt(target, event);
    if (target.options.mode === "schema") return call?.tool.server !== undefined;
    return call?.purpose === "edit" && processOf(target.agent).session.context.knowsFiles;
  },

  inject: (target, event) => CHANGES[target.options.mode](target.agent, callAt(target, event) as Call),
});
