import type { Agent } from "../../fleet/agent/agent.js";
import type { Call, CallFailure } from "../../fleet/tools/call.js";
import type { Cause } from "../fault.js";

/** Makes some of the agent's calls fail. Once `isBroken` has returned false, the cause is gone for good. */
export function breakCalls(
  agent: Agent,
  detail: string,
  isBroken: () => boolean,
  fail: (call: Call) => CallFailure | undefined,
): Cause {
  const rule = (call: Call): CallFailure | undefined => (isPresent() ? fail(call) : undefined);
  const remove = (): void => void agent.failureRules.delete(rule);
  function isPresent(): boolean {
    if (!isBroken()) remove();
    return agent.failureRules.has(rule);
  }
  agent.failureRules.add(rule);
  return { detail, isPresent, remove };
}
