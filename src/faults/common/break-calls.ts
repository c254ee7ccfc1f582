import type { Agent } from "../../fleet/agent/agent.js";
import type { Call, Failure } from "../../fleet/tools/call.js";
import type { Cause } from "../fault.js";

/** Breaks the thing behind some of the agent's calls. Once `holds` has been false, it is mended for good. */
export function breakCalls(
  agent: Agent,
  detail: string,
  holds: () => boolean,
  fail: (call: Call) => Failure | undefined,
): Cause {
  const breakage = (call: Call): Failure | undefined => (present() ? fail(call) : undefined);
  const lift = (): void => void agent.breakages.delete(breakage);
  function present(): boolean {
    if (!holds()) lift();
    return agent.breakages.has(breakage);
  }
  agent.breakages.add(breakage);
  return { detail, present, lift };
}
