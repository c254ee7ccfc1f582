import { waste } from "../agent/runtime.js";
import { acted, type Arm } from "./common/define.js";

export const admissionGate: Arm<"admission_gate"> = ({ bench, agent, settings, chance }) => ({
  *admit({ task }) {
    const { context, remedies } = agent.world.spec;
    const full = bench.session.context.tokens / context.window;
    if (full <= settings.above) return true;
    yield* waste(bench, chance.spread(remedies.context_reset));
    bench.replaceSession();
    acted(agent, `Held ${task.id} back for a new session: the context was ${Math.round(100 * full)}% full`);
    return true;
  },
});
