// A task's plan is drawn for its first agent. An agent that takes it over does the same steps in its own way.
import { isDeepStrictEqual } from "node:util";
import type { Random } from "../../sim/random.js";
import type { Profile } from "../agent/profile.js";
import type { Call } from "../tools/call.js";
import { makeFail } from "../tools/failures.js";
import type { Toolbox } from "../tools/toolbox.js";
import { drawMood, drawUsage, thinkingUsage, type TurnUsage } from "./draw-turn-time-and-tokens.js";
import type { PlanStep } from "./task-plan.js";

/** The step with the model and tools of `to`. Nothing is drawn where the two agents are alike. */
export function adaptStep(step: PlanStep, from: Profile, to: Profile, random: Random): PlanStep {
  if (from.spec === to.spec) return step;
  const calls =
    from.toolbox === to.toolbox
      ? step.calls
      : step.calls.map((call) => adaptCall(call, from.toolbox, to.toolbox, random));
  return { ...step, usage: adaptUsage(step, from, to, random), calls };
}

function adaptUsage({ usage, planning }: PlanStep, from: Profile, { spec }: Profile, random: Random): TurnUsage {
  const alike = (section: "model" | "context"): boolean => isDeepStrictEqual(from.spec[section], spec[section]);
  if (alike("model") && alike("context")) return usage;
  const own = planning
    ? thinkingUsage(spec, usage.time_s, usage.growth)
    : drawUsage(spec, random, { pace: 1, deviation: random.normal(), verbosity: 1, mood: drawMood(random) });
  return { ...own, providerErrors: usage.providerErrors };
}

/** Takes the tool of that name, else one of that kind, else the shell for an edit and the reader for anything else. */
function adaptCall(call: Call, from: Toolbox, to: Toolbox, random: Random): Call {
  const { name, kind } = call.tool;
  // A tool that the model made up is as unknown to one agent as to the other.
  if (!from.tools.some((tool) => tool.name === name)) return call;
  const ofKind = to.tools.filter((tool) => tool.kind === kind);
  const same = ofKind.find((tool) => tool.name === name);
  // A command's permission is named after the agent's first shell.
  if (same !== undefined && (kind !== "shell" || from.shell.name === to.shell.name)) {
    // A timeout or an invalid call takes the same time with any tool.
    return { ...call, tool: same, time_s: call.sleeps || call.fails ? call.time_s : random.logNormal(same.time) };
  }
  const tool =
    ofKind.find(({ server }) => server === undefined) ?? ofKind[0] ?? (kind === "edit" ? to.shell : to.reader);
  const command = typeof call.args.command === "string" ? call.args.command : `patch ${call.file}`;
  const own = tool.kind === "shell" ? to.command(command, random) : to.use(tool, call.file, random);
  const adapted: Call = { ...call, tool: own.tool, args: own.args, permission: own.permission, blip_s: 0 };
  if (!call.sleeps) adapted.time_s = own.time_s;
  if (tool.kind === kind) return adapted;
  if (call.fails) makeFail(adapted, "other", random);
  else adapted.summary = own.summary;
  return adapted;
}
