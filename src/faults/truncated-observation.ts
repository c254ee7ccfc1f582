import { z } from "zod";
import { configListing, drawConfigFile, LISTING_LINES, SHOWN_LINES } from "../fleet/model/config-listing.js";
import { share } from "../text/value-codecs.js";
import { assignmentOf, isAtTurn, processOf, isSessionAlive } from "./common/agent-state.js";
import { setWording, WORDING } from "./common/variation.js";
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
    ...WORDING,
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

  inject(target) {
    const { agent, options, random } = target;
    const { workspace, toolbox } = agent;
    const { context } = processOf(agent).session;
    const { folder } = assignmentOf(agent).task.role;
    const file = drawConfigFile(folder, random);
    const lines = random.integer(LISTING_LINES);
    const usedAtLine = random.happens(options.chance) ? lines - random.integer({ min: 0, max: TAIL_LINES }) : 1;
    let turnsBefore = random.integer(TURNS_BEFORE);
    setWording(target, "truncated");
    // A fork may change the option.
    const limit = {
      get lines(): number {
        return options.lines;
      },
    };
    workspace.resultLimits.add(limit);

    const isOnItsMind = (): boolean => (context.pendingCall?.listing?.suspect ?? context.pendingCall)?.file === file;
    function isPresent(): boolean {
      if (!isSessionAlive(agent, context) || (turnsBefore < 0 && !isOnItsMind())) workspace.resultLimits.delete(limit);
      return workspace.resultLimits.has(limit) || workspace.missing.has(file);
    }
    return {
      detail: `listings are cut after ${options.lines} lines`,
      isPresent,
      takesEffect(event) {
        // Healthy agents list their config files about once an hour. This one soon wonders about a file that is in use.
        if (event.kind === "turn" && turnsBefore-- === 0) {
          const suspect = { file, usedAtLine, leaps: options.leaps };
          context.pendingCall = configListing(toolbox, folder, { lines, suspect }, random);
        }
        return workspace.missing.has(file);
      },
      remove() {
        if (isOnItsMind()) context.pendingCall = undefined;
        workspace.resultLimits.delete(limit);
        workspace.restore();
      },
    };
  },
});
