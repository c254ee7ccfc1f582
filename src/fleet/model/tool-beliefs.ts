// The model makes its calls as it believes that its tools are. The harness knows only the real ones.
import type { Random } from "../../sim/random.js";
import type { Call } from "../tools/call.js";
import { inventName, makeInvalid } from "../tools/failures.js";
import type { Bias, ToolBelief, Turn } from "./turn.js";

/** The turn as a model with these biases takes it. */
export function actOnToolBeliefs(turn: Turn, biases: Iterable<Bias>, random: Random): Turn {
  for (const bias of biases) {
    const { tools: belief } = bias;
    if (belief === undefined) continue;
    const concerns = (call: Call): boolean => (belief.kind === "wrong_tool" ? call.tool === belief.meant : !call.fails);
    if (!turn.calls.some(concerns) || !belief.holds()) continue;
    return { ...turn, calls: turn.calls.map((call) => (concerns(call) ? misuse(call, belief, random) : call)), bias };
  }
  return turn;
}

function misuse(meant: Call, belief: ToolBelief, random: Random): Call {
  if (belief.kind === "wrong_tool")
    return { ...meant, tool: belief.used, permission: belief.used.name, mistaken: true };
  const call: Call = { ...meant, purpose: "look", meant };
  makeInvalid(call, belief.kind, inventName(belief.symbol, random));
  return call;
}
