import { z } from "zod";
import {
  configListing,
  drawConfigFile,
  LISTING_LINES,
  removal,
  SHOWN_LINES,
} from "../fleet/model/stage-look-alikes.js";
import type { Turn } from "../fleet/model/turn.js";
import { share } from "../text/value-codecs.js";
import { assignmentOf, isAtTurn, processOf, isSessionAlive } from "./common/agent-state.js";
import { defineFault } from "./fault.js";

const TURNS_BEFORE = { min: 4, max: 8 };
/** The file's only user is among this many last lines, when it comes late. */
const TAIL_LINES = 20;

export const truncatedObservation = defineFault({
  name: "truncated-observation",
  summary: "A listing of what uses the config files is cut short.",
  scope: "workspace",
  tags: ["context_rot"],
  options: z.strictObject({
    lines: z.int().min(1).default(SHOWN_LINES).describe("Where the listing is cut"),
    chance: share.default(0.003).describe("How often a config file's only user comes late in the listing"),
    leaps: share.default(0.33).describe("How often the model deletes a file for which it saw no user"),
  }),
  modes: {
    cut: {
      summary: "Rarely, the agent concludes that a file is redundant, deletes it unread, and carries on.",
      cures: [["workspace_sync"]],
      rare: { chance: "100%", leaps: "100%" },
    },
  },
  symptoms: ["calls.blind_delete_s", "log.blocked_calls_5m"],
  runbook: [{ action: "workspace_sync" }, { after: "5m", action: "page_human" }],

  canInject: isAtTurn,

  inject({ agent, options, random }) {
    const { model, workspace } = agent;
    const { toolbox } = agent;
    const { context } = processOf(agent).session;
    const { folder } = assignmentOf(agent).task.role;
    const file = drawConfigFile(folder, random);
    const total = random.integer(LISTING_LINES);
    const userLine = random.happens(options.chance) ? total - random.integer({ min: 0, max: TAIL_LINES }) : 1;
    const turnsBefore = random.integer(TURNS_BEFORE);

    function* scriptedTurns(): Generator<Turn | undefined, undefined> {
      for (let turn = 0; turn < turnsBefore; turn++) yield undefined;
      const sawUser = userLine <= options.lines;
      yield model.offPlanTurn([configListing(toolbox, folder, total, options.lines, random)]);
      if (!sawUser && random.happens(options.leaps)) {
        yield model.offPlanTurn([removal(toolbox, file, "delete", random)]);
      }
      context.biases.delete(bias);
    }
    const turns = scriptedTurns();
    const bias = { strength: 1, steer: () => turns.next().value };
    context.biases.add(bias);

    return {
      detail: `listings are cut after ${options.lines} lines`,
      isPresent: () => workspace.missing.has(file) || (isSessionAlive(agent, context) && context.biases.has(bias)),
      takesEffect: () => workspace.missing.has(file),
      remove() {
        context.biases.delete(bias);
        workspace.restore();
      },
    };
  },
});
