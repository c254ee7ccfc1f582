import type { Agent } from "../../fleet/agent/agent.js";
import type { RequestFailureRule } from "../../fleet/model/provider.js";
import type { FailureRule } from "../../fleet/tools/call.js";
import type { Cause } from "../fault.js";

/** Makes some of the agent's calls fail. Once `isBroken` has returned false, the cause is gone for good. */
export function breakCalls(agent: Agent, detail: string, isBroken: () => boolean, fail: FailureRule): Cause {
  const release = (): void => agent.process?.tools.failHungCalls();
  return { detail, ...addRule(agent, agent.failureRules, isBroken, fail, release) };
}

/** The same for its requests to the model. */
export function breakRequests(agent: Agent, detail: string, isBroken: () => boolean, fail: RequestFailureRule): Cause {
  const { provider } = agent;
  return {
    detail,
    ...addRule(agent, provider.failureRules, isBroken, fail, () => provider.endHang()),
    takesEffect: (event) => event.kind === "turn",
  };
}

function addRule<Args extends unknown[], Failure>(
  { world }: Agent,
  rules: Set<(...args: Args) => Failure | undefined>,
  isBroken: () => boolean,
  fail: (...args: Args) => Failure | undefined,
  endHangs: () => void,
): Pick<Cause, "isPresent" | "remove"> {
  const rule = (...args: Args): Failure | undefined => (isPresent() ? fail(...args) : undefined);
  function remove(): void {
    // This may run inside the agent's own loop, which cannot be resumed from within.
    if (rules.delete(rule)) world.scheduler.after(0, endHangs);
  }
  function isPresent(): boolean {
    if (rules.has(rule) && !isBroken()) remove();
    return rules.has(rule);
  }
  rules.add(rule);
  return { isPresent, remove };
}
