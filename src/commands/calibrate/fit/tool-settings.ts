import type { FleetSpec, ToolSpec } from "../../../protocol/inputs.js";
import { mcpServerOf } from "../../../telemetry/tool-calls/tool-names.js";
import { sum } from "../../../score/statistics/tally.js";
import type { Sample, ToolSample } from "./sample.js";
import { type Setting, setting, steered } from "./setting.js";
import { fitSpread } from "./log-normal.js";

const LEAST = { callsForAMix: 50, times: 20, trials: 30 };

/** The fleet's tools and the real ones, measured on `sample`. */
export function toolSettings(sample: Sample, real: Sample, { tools: usual }: FleetSpec): Setting[] {
  const unseen = Object.keys(usual).filter((name) => !real.tools.has(name));
  if (real.calls < LEAST.callsForAMix)
    return [setting(["tools"], "number", real.calls, LEAST.callsForAMix, () => undefined)];
  // The MCP faults need their servers, so those tools keep their share even if no session used them.
  const stays = (name: string): boolean => mcpServerOf(name) !== undefined;
  const totalWeight = sum(Object.entries(usual), ([name, { weight }]) =>
    unseen.includes(name) && stays(name) ? 0 : weight,
  );
  const names = [...real.tools].sort(([, a], [, b]) => b.calls - a.calls).map(([name]) => name);
  const callsOf = (name: string): number => sample.tools.get(name)?.calls ?? 0;

  // The fleet adds checks, commits and briefs with its first shell and reader, and reads in place of some edits.
  const firstOf = (kind: ToolSpec["kind"]): [string, ToolSpec] | undefined =>
    Object.entries(usual).find(([, tool]) => tool.kind === kind);
  const habitual = [firstOf("shell")?.[0], firstOf("read")?.[0]];
  const groupOf = (name: string): string | boolean =>
    habitual.includes(name) ? name : real.tools.get(name)?.kind === "edit";
  const shareOf = (some: string[]): number => sum(some, callsOf) / sum(names, callsOf);

  const seen = names.flatMap((name): Setting[] => {
    const { kind } = real.tools.get(name) as ToolSample;
    const known = Object.hasOwn(usual, name);
    const weight = setting(["tools", name, "weight"], "number", sample.calls, 0, () => totalWeight * shareOf([name]));
    weight.target = shareOf(names.filter((other) => groupOf(other) === groupOf(name)));
    const sources = [sample.tools.get(name), sample.kinds.get(kind)];
    const [time, fails] = [timeOf(name, sample === real ? sources : []), failuresOf(name, sources)];
    if (known) return [weight, time, habitual.includes(name) ? steered(fails, 1) : fails];
    const alike = firstOf(kind)?.[1];
    const named = setting(["tools", name, "kind"], "number", callsOf(name), 0, () => kind);
    return [named, weight, { ...time, fallback: alike?.time }, { ...fails, fallback: alike?.fails }];
  });
  const rest = unseen.map((name) => setting(["tools", name, "weight"], "number", 0, stays(name) ? 1 : 0, () => 0));
  return [...seen, ...rest];
}

/** `sources` are the tool's own calls, and then those of all tools of its kind. */
function timeOf(name: string, sources: (ToolSample | undefined)[]): Setting {
  const times = (sources.find((source) => (source?.times.count ?? 0) >= LEAST.times) ?? sources.at(-1))?.times;
  return setting(["tools", name, "time"], "seconds", times?.count ?? 0, LEAST.times, () => times && fitSpread(times));
}

function failuresOf(name: string, sources: (ToolSample | undefined)[]): Setting {
  const source = sources.find((each) => (each?.failures.count ?? 0) >= LEAST.trials) ?? sources.at(-1);
  const { count = 0, hits = 0 } = source?.failures ?? {};
  return setting(["tools", name, "fails"], "share", count, LEAST.trials, () => hits / count);
}
