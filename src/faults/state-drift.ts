import { z } from "zod";
import type { Call } from "../fleet/tools/call.js";
import { choice } from "../text/value-codecs.js";
import { assignmentOf, callAt, processOf } from "./common/agent-state.js";
import { injectFailure } from "./common/failure.js";
import { breakCalls } from "./common/failure-rules.js";
import { OverlappingCauses } from "./common/overlap.js";
import { drawWording, setWording, WORDING, type WordingOptions } from "./common/variation.js";
import { type Cause, defineFault, type FaultTarget } from "./fault.js";

type Target = FaultTarget<WordingOptions>;

const records = new OverlappingCauses();

function changeRecord(target: Target): Cause {
  const { agent } = target;
  setWording(target, "write_conflict");
  setWording(target, "failed_check");
  const assignment = assignmentOf(agent);
  assignment.task.revise("Requirements changed");
  return records.add(assignment, {
    detail: `the record of ${assignment.task.id} changes`,
    isPresent: () => agent.process?.assignment === assignment && assignment.outdated,
    hasDamage: () => agent.workspace.flawed,
    remove: () => assignment.refresh(),
  });
}

function changeFile(target: Target, { file }: Call): Cause {
  const { agent } = target;
  const summary = drawWording(target, "stale_file");
  const assignment = assignmentOf(agent);
  const { context } = processOf(agent).session;
  const unread = (): boolean =>
    agent.process?.assignment === assignment && agent.process.session.context === context && context.knowsFiles;
  return breakCalls(agent, `${file} changes on disk`, unread, (call) => {
    if (call.purpose !== "edit" || call.file !== file) return undefined;
    return { kind: "permanent", after_s: call.time_s, summary };
  });
}

function changeSchema(target: Target, { tool }: Call): Cause {
  const cause = injectFailure(target, {
    scope: "connection",
    tools: [tool.name],
    effect: { error: drawWording(target, "schema"), kind: "schema" },
    strikes: () => true,
    detail: `the schema of ${tool.name} changes`,
  });
  return { ...cause, cure: [{ action: "mcp_restart", args: { server: tool.server } }] };
}

const CHANGES = { record: changeRecord, file: changeFile, schema: changeSchema };

export const stateDrift = defineFault({
  name: "state-drift",
  summary: "Something changes under the agent, which goes on from what it read before.",
  scope: "process",
  options: z.strictObject({ mode: choice(["record", "file", "schema"]).default("record"), ...WORDING }),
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

  inject: (target, event) => CHANGES[target.options.mode](target, callAt(target, event) as Call),
});
