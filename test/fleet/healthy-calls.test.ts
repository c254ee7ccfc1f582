import { expect, it } from "vitest";
import { loadInputs } from "../../src/config/inputs.js";
import { CALL_ERROR_KINDS } from "../../src/protocol/inputs.js";
import { classifyError } from "../../src/telemetry/views/error-kinds.js";
import { QUIET_FLEET } from "../support/quiet-fleet.js";
import { recordRun } from "../support/runs.js";

async function healthyRun(...changes: string[]) {
  const set = [...QUIET_FLEET, "scenario.duration=3h", ...changes.map((change) => `fleet.${change}`)];
  const { of, result } = await recordRun(loadInputs({ scenario: "healthy", watchdog: "none", set }), 1);
  const steps = (type: string, agent?: string) => of("step", agent).filter(({ event_type }) => event_type === type);
  return { steps, result };
}

it("fails calls in every kind of way that a tool lists, in words that the signals know", async () => {
  const errors = CALL_ERROR_KINDS.map((kind) => `tools.Grep.errors.${kind}=14%`);
  const { steps } = await healthyRun("tools.Grep.fails=30%", ...errors);
  const kinds = steps("tool_result").flatMap((step) => (step.is_error ? classifyError(step.tool_result_summary) : []));
  expect(kinds).toEqual(expect.arrayContaining([...CALL_ERROR_KINDS]));
});

it("refuses kinds of error that add up to more than all failures", () => {
  const set = ["fleet.tools.Edit.errors.timeout=90%"];
  expect(() => loadInputs({ scenario: "healthy", set })).toThrow(/add up to 148% of the tool's failures/);
});

it("uses a tool in runs, and no more often for that", async () => {
  const grepsOf = async (again: string) => {
    const { steps } = await healthyRun(`tools.Grep.again=${again}`, "look_alikes.exploration.chance=0%");
    const calls = steps("tool_call").sort((a, b) => a.agent.localeCompare(b.agent));
    const greps = calls.flatMap(({ tool_name }, at) => (tool_name === "Grep" ? at : []));
    return {
      share: greps.length / calls.length,
      again: greps.filter((at) => calls[at + 1]?.tool_name === "Grep").length / greps.length,
    };
  };
  const [scattered, inRuns] = [await grepsOf("0%"), await grepsOf("70%")];
  expect([scattered.again < 0.3, inRuns.again > 0.6]).toEqual([true, true]);
  expect(Math.abs(inRuns.share / scattered.share - 1)).toBeLessThan(0.25);
});

it.each(["Edit", "Read", "mcp__github__search_code"])("stops calling %s once it has been refused it", async (tool) => {
  const [open, restricted] = [await healthyRun(), await healthyRun(`restricted.${tool}=[cto]`)];
  const callsOf = (agent: string) => restricted.steps("tool_call", agent).filter(({ tool_name }) => tool_name === tool);
  expect(new Set(callsOf("backend").map(({ iteration }) => iteration)).size).toBeLessThanOrEqual(1);
  expect(callsOf("cto").length).toBeGreaterThan(3);
  expect(restricted.result.useful_work).toBeGreaterThan(0.9 * open.result.useful_work);
});

it("tries a restricted program once, however often it strays", async () => {
  const { steps } = await healthyRun("look_alikes.stray_denial.chance=5%");
  const denials = steps("tool_result", "backend").flatMap(
    (step) => step.tool_result_summary?.match(/Bash\(.*\)/) ?? [],
  );
  expect(denials.length).toBeGreaterThan(10);
  expect(denials.filter((denial) => denial === "Bash(docker)")).toHaveLength(1);
});

it("starts a new session after a task only if told to", async () => {
  const sessionsOf = async (share: string) =>
    new Set((await healthyRun(`context.new_session=${share}`)).steps("turn", "ceo").map((step) => step.session_id))
      .size;
  expect([await sessionsOf("0%"), (await sessionsOf("100%")) > 2]).toEqual([1, true]);
});
