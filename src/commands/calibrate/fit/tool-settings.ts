import { CALL_ERROR_KINDS, type FleetSpec, type ToolSpec } from "../../../protocol/inputs.js";
import { mcpServerOf } from "../../../telemetry/tool-calls/mcp-tool-names.js";
import { sum } from "../../../score/statistics/tally.js";
import type { StepSample, ToolSample } from "./sample.js";
import { type Setting, createSetting, withTarget } from "./setting.js";
import { fitSpread } from "./log-normal.js";

const MIN_SAMPLES = { callsForMix: 50, times: 20, trials: 30 };
/** The default's kinds of error count for this many failures, so that a few failures do not rule a kind out. */
const PRIOR_FAILURES = 3;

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
    const habits = [
      ...againSetting(name, sample),
      ...errorSettings(name, sources, known ? defaults[name] : firstOf(kind)?.[1]),
    ];
    if (known) return [weight, time, routineTools.includes(name) ? withTarget(fails, 1) : fails, ...habits];
    const similarTool = firstOf(kind)?.[1];
    const kindSetting = createSetting(["tools", name, "kind"], "number", callsOf(name), 0, () => kind);
    return [
      kindSetting,
      weight,
      { ...time, fallback: similarTool?.time },
      { ...fails, fallback: similarTool?.fails },
      ...habits,
    ];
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
  const { count = 0, hits = 0 } = source?.failures ?? {};
  return createSetting(["tools", name, "fails"], "share", count, MIN_SAMPLES.trials, () => hits / count);
}

/** A tool also comes twice in a row by chance. Rare tools are left at their default. */
function againSetting(name: string, { tools, calls }: StepSample): Setting[] {
  const tool = tools.get(name);
  if (tool === undefined || tool.again.count < MIN_SAMPLES.trials) return [];
  const { count, share } = tool.again;
  const byChance = Math.min(0.9, tool.calls / calls);
  const compute = (): number => Math.max(0, (share - byChance) / (1 - byChance));
  const setting = createSetting(["tools", name, "again"], "share", count, MIN_SAMPLES.trials, compute);
  return [{ ...withTarget(setting, 0.95), target: share }];
}

function errorSettings(name: string, sources: (ToolSample | undefined)[], usual: ToolSpec | undefined): Setting[] {
  const source = sources.find((each) => (each?.failures.count ?? 0) >= MIN_SAMPLES.trials) ?? sources.at(-1);
  const failures = source?.failures.hits ?? 0;
  return CALL_ERROR_KINDS.flatMap((kind) => {
    const expected = (source?.errors.get(kind) ?? 0) + PRIOR_FAILURES * (usual?.errors[kind] ?? 0);
    const share = expected / (failures + PRIOR_FAILURES);
    return share > 0 && failures > 0
      ? createSetting(["tools", name, "errors", kind], "share", failures, 0, () => share)
      : [];
  });
}
