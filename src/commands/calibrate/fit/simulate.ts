import type { Inputs } from "../../../protocol/inputs.js";
import type { RecordEvent } from "../../../protocol/record.js";
import { runOnce } from "../../../run/run.js";
import type { HistoryItem } from "../../../telemetry/sources/history-entry.js";
import { AgentLog } from "../../../telemetry/sources/step-log/agent-log.js";
import type { Ladder } from "../ladder.js";
import { StepSample } from "./sample.js";

/** A run's steps are held until it ends, so a longer time is split into several runs. */
const MAX_RUN_AGENT_S = 100 * 3600;
const MAX_RUNS = 1000;

export interface SimulateOptions {
  signal?: AbortSignal;
  ladder?: Ladder;
}

/** Runs the fleet, and reads its steps with the same code as a real step log. */
export async function simulate(inputs: Inputs, seed: number, options: SimulateOptions = {}): Promise<StepSample> {
  const { fleet, scenario } = inputs;
  const sample = new StepSample(fleet.tools);
  const runs = Math.min(MAX_RUNS, Math.ceil((scenario.duration * fleet.agents.length) / MAX_RUN_AGENT_S));
  const shorter = { ...inputs, scenario: { ...scenario, duration: Math.round(scenario.duration / runs) } };
  for (let run = 0; run < runs; run++) {
    const items: HistoryItem[] = [];
    const logs = new Map(fleet.agents.map(({ name }) => [name, new AgentLog("", name, items)]));
    const onEvent = (event: RecordEvent): void => {
      if (event.type === "step" || event.type === "log") logs.get(event.agent)?.add({ ...event }, "", 0);
    };
    await runOnce(shorter, seed * MAX_RUNS + run, { signal: options.signal, observers: [{ onEvent }] });
    for (const log of logs.values()) log.end();
    sample.add(items);
    await options.ladder?.add(items);
  }
  return sample;
}
