import { share } from "../../text/value-codecs.js";
import { wasteTime } from "../agent/runtime.js";
import { logIntervention } from "./common/effects.js";
import { defineDefence } from "./definition.js";

export const admissionGate = defineDefence({
  name: "admission_gate",
  summary: "Holds a new task back while the context is fuller than `above`, until a new session has started.",
  cost: "the time of a `context_reset`.",
  settings: { above: share.prefault("80%") },

  start: ({ runtime, agent, settings, random }) => ({
    *admit({ task }) {
      const { context, remedies } = agent.spec;
      const full = runtime.session.context.tokens / context.window;
      if (full <= settings.above) return true;
      yield* wasteTime(runtime, random.logNormal(remedies.context_reset));
      runtime.replaceSession();
      logIntervention(agent, `Held ${task.id} back for a new session: the context was ${Math.round(100 * full)}% full`);
      return true;
    },
  }),
});
