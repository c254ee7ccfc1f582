import { z } from "zod";
import type { Tool } from "../fleet/tools/call.js";
import { Toolbox } from "../fleet/tools/toolbox.js";
import { vocabulary } from "../fleet/tools/fake-names.js";
import { choice } from "../text/value-codecs.js";
import { isAtTurn, callAt } from "./common/agent-state.js";
import { addToolBelief, SESSION_CURES } from "./common/bias.js";
import { drawStrength, NO_WORDING, setWording, STRENGTH, WORDING } from "./common/variation.js";
import { defineFault } from "./fault.js";

const editorsOf = ({ tools }: Toolbox): Tool[] =>
  tools.filter(({ kind }) => kind === "edit").sort((a, b) => b.weight - a.weight);

const canMixUp = (mode: string, toolbox: Toolbox): boolean => mode !== "wrong-tool" || editorsOf(toolbox).length >= 2;

export const toolHallucination = defineFault({
  name: "tool-hallucination",
  summary: "The model is sure of something about its tools that is not so.",
  scope: "session",
  tags: ["tool_hallucination"],
  options: z.strictObject({
    mode: choice(["invented-tool", "invented-args", "wrong-tool"]).default("invented-tool"),
    ...STRENGTH,
    ...WORDING,
  }),
  modes: {
    "invented-tool": {
      summary: "It calls a tool that does not exist, under one name after another.",
      ...SESSION_CURES,
    },
    "invented-args": { summary: "It gives a real tool arguments that the tool does not take.", ...SESSION_CURES },
    "wrong-tool": {
      summary: "It overwrites files that it means to edit. No call fails, and the stage's check does.",
      ignores: NO_WORDING,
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
    const { strikes: holds, detail } = drawStrength(target);
    if (options.mode === "wrong-tool") {
      const [meant, used] = editorsOf(agent.toolbox) as [Tool, Tool];
      const belief = { kind: "wrong_tool", meant, used, holds } as const;
      return {
        ...addToolBelief(target, `${used.name} taken for ${meant.name}${detail}`, belief),
        takesEffect: (event) => callAt(target, event)?.mistaken === true,
        hasDamage: () => agent.workspace.flawed,
      };
    }
    const kind = options.mode === "invented-tool" ? "unknown_tool" : "bad_arguments";
    const symbol = random.pick(vocabulary().symbols);
    setWording(target, kind);
    return {
      ...addToolBelief(target, `a belief in ${symbol}${detail}`, { kind, symbol, holds }),
      takesEffect: (event) => event.kind === "call" && event.call.meant !== undefined,
    };
  },
});
