import type { FleetSpec, ToolSpec } from "../../../protocol/inputs.js";
import { mcpServerOf } from "../../../telemetry/tool-calls/mcp-tool-names.js";
import { sum } from "../../../score/statistics/tally.js";
import type { StepSample, ToolSample } from "./sample.js";
import { type Setting, createSetting, withTarget } from "./setting.js";
import { fitSpread } from "./log-normal.js";

const MIN_SAMPLES = { callsForMix: 50, times: 20, trials: 30 };

/** The settings of the fleet's tools and of the tools in `real`, measured on `sample`. */
export function toolSettings(sample: StepSample, real: StepSample, { tools: defaults }: FleetSpec): Setting[] {
  const unseen = Object.keys(defaults).filter((name) => !real.tools.has(name));
  if (real.calls < MIN_SAMPLES.callsForMix)
    return [createSetting(["tools"], "number", real.calls, MIN_SAMPLES.callsForMix, () => undefined)];
  // The MCP faults need their servers, so those tools keep their share even if no session used them.
  const keepsWeight = (name: string): boolean => mcpServerOf(name) !== undefined;
  const totalWeight = sum(Object.entries(defaults), ([name, { weight }]) =>
    unseen.includes(name) && keepsWeight(name) ? 0 : weight,
  );
  const names = [...real.tools].sort(([, a], [, b]) => b.calls - a.calls).map(([name]) => name);
  const callsOf = (name: string): number => sample.tools.get(name)?.calls ?? 0;

  // Simulated agents use the fleet's first shell and read tools for extra checks, commits and briefs, and replace some
  // edits by reads. So weights are adjusted by group: each of those two tools, the edit tools, and the rest.
  const firstOf = (kind: ToolSpec["kind"]): [string, ToolSpec] | undefined =>
    Object.entries(defaults).find(([, tool]) => tool.kind === kind);
  const routineTools = [firstOf("shell")?.[0], firstOf("read")?.[0]];
  const groupOf = (name: string): string | boolean =>
    routineTools.includes(name) ? name : real.tools.get(name)?.kind === "edit";
  const shareOf = (group: string[]): number => sum(group, callsOf) / sum(names, callsOf);

  const seen = names.flatMap((name): Setting[] => {
    const { kind } = real.tools.get(name) as ToolSample;
    const known = Object.hasOwn(defaults, name);
    const weight = createSetting(
      ["tools", name, "weight"],
      "number",
      sample.calls,
      0,
      () => totalWeight * shareOf([name]),
    );
    weight.target = shareOf(names.filter((other) => groupOf(other) === groupOf(name)));
    const sources = [sample.tools.get(name), sample.kinds.get(kind)];
    const [time, fails] = [timeSetting(name, sample === real ? sources : []), failureSetting(name, sources)];
    if (known) return [weight, time, routineTools.includes(name) ? withTarget(fails, 1) : fails];
    const similarTool = firstOf(kind)?.[1];
    const kindSetting = createSetting(["tools", name, "kind"], "number", callsOf(name), 0, () => kind);
    return [kindSetting, weight, { ...time, fallback: similarTool?.time }, { ...fails, fallback: similarTool?.fails }];
  });
  const rest = unseen.map((name) =>
    createSetting(["tools", name, "weight"], "number", 0, keepsWeight(name) ? 1 : 0, () => 0),
  );
  return [...seen, ...rest];
}

/** `sources` are the tool's own calls, and then those of all tools of its kind. */
function timeSetting(name: string, sources: (ToolSample | undefined)[]): Setting {
  const times = (sources.find((source) => (source?.times.count ?? 0) >= MIN_SAMPLES.times) ?? sources.at(-1))?.times;
  return createSetting(
    ["tools", name, "time"],
    "seconds",
    times?.count ?? 0,
    MIN_SAMPLES.times,
    () => times && fitSpread(times),
  );
}

function failureSetting(name: string, sources: (ToolSample | undefined)[]): Setting {
  const source = sources.find((each) => (each?.failures.count ?? 0) >= MIN_SAMPLES.trials) ?? sources.at(-1);
  const { count = 0, failed = 0 } = source?.failures ?? {};
  return createSetting(["tools", name, "fails"], "share", count, MIN_SAMPLES.trials, () => failed / count);
}
