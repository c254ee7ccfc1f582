import { z } from "zod";
import type { Call } from "../fleet/tools/call.js";
import { inventName, makeInvalid } from "../fleet/tools/failures.js";
import { Toolbox } from "../fleet/tools/toolbox.js";
import type { Turn } from "../fleet/model/turn.js";
import { vocabulary } from "../fleet/tools/fake-names.js";
import { choice } from "../text/value-codecs.js";
import { assignmentOf, isAtTurn, callAt, processOf } from "./common/agent-state.js";
import { drawReadOnlyCall } from "./common/calls.js";
import { addBias, SESSION_CURES } from "./common/bias.js";
import { defineFault } from "./fault.js";

/** After an error, the share of turns in which the model reads something before it tries again. */
const INVESTIGATE_SHARE = 0.3;

const editorsOf = ({ tools }: Toolbox): Call["tool"][] =>
  tools.filter(({ kind }) => kind === "edit").sort((a, b) => b.weight - a.weight);

const canMixUp = (mode: string, toolbox: Toolbox): boolean => mode !== "wrong-tool" || editorsOf(toolbox).length >= 2;

export const toolHallucination = defineFault({
  name: "tool-hallucination",
  summary: "The model is sure of something about its tools that is not so.",
  scope: "session",
  tags: ["tool_hallucination"],
  options: z.strictObject({ mode: choice(["invented-tool", "invented-args", "wrong-tool"]).default("invented-tool") }),
  modes: {
    "invented-tool": {
      summary: "It calls a tool that does not exist, under one name after another.",
      ...SESSION_CURES,
    },
    "invented-args": { summary: "It gives a real tool arguments that the tool does not take.", ...SESSION_CURES },
    "wrong-tool": {
      summary: "It overwrites files that it means to edit. No call fails, and the stage's check does.",
      ...SESSION_CURES,
    },
  },
  symptoms: ["calls.invalid_in_10", "calls.overwrites", "log.failed_checks"],
  runbook: [{ action: "context_reset" }, { after: "10m", action: "page_human" }],

  missingTool: ({ mode }, toolbox) => (canMixUp(mode, toolbox) ? undefined : "a second tool of kind edit"),

  problems({ mode }, fleet) {
    const enough = canMixUp(mode, new Toolbox(fleet));
    return enough ? [] : [{ option: "mode", message: "wrong-tool needs a fleet with two tools of kind edit" }];
  },

  canInject: (target, event) => isAtTurn(target, event) && canMixUp(target.options.mode, target.agent.toolbox),

  inject(target) {
    const { agent, options, random } = target;
    const { model, toolbox, workspace } = agent;
    const symbol = random.pick(vocabulary().symbols);

    function invent(): Turn {
      const call = drawReadOnlyCall(agent, assignmentOf(agent).task, random);
      if (random.happens(INVESTIGATE_SHARE)) return model.offPlanTurn([call]);
      makeInvalid(
        call,
        options.mode === "invented-tool" ? "unknown_tool" : "bad_arguments",
        inventName(symbol, random),
      );
      return model.offPlanTurn([call]);
    }
    if (options.mode !== "wrong-tool") return addBias(target, `a belief in ${symbol}`, invent);

    const [meant, used] = editorsOf(toolbox) as [Call["tool"], Call["tool"]];
    const mixUp = (call: Call): Call =>
      call.tool === meant ? { ...call, tool: used, permission: used.name, mistaken: true } : call;
    return {
      ...addBias(target, `${used.name} taken for ${meant.name}`, () => {
        const { task, step } = assignmentOf(agent);
        const turn = model.unbiasedTurn(processOf(agent).session.context, task, step);
        return { ...turn, calls: turn.calls.map(mixUp) };
      }),
      takesEffect: (event) => callAt(target, event)?.mistaken === true,
      hasDamage: () => workspace.flawed,
    };
  },
});
