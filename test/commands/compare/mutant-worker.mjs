// The worker thread of mutants.ts.
import { workerData } from "piscina";
import { runOnce } from "../../../dist/run/run.js";
import { startWatchdogs } from "../../../dist/run/start-watchdogs.js";
import { RuleInput } from "../../../dist/watchdog/rules/rule-input.js";
import { summarizeRun } from "../../../dist/study/run-summary.js";

const { probe, triggers } = workerData;

export async function run({ inputs, seeds }) {
  const runs = [];
  for (const seed of seeds) runs.push(summarizeRun(await runOnce(inputs, seed)));
  return runs;
}

/** With each run, the mutants that would have raised another alarm or sent another remedy in it. */
export async function runBaseline({ inputs, seeds }) {
  const runs = [];
  for (const seed of seeds) {
    const [bySource, diagnoses] = [new Map(), new Set()];
    const keep = ({ t }, { agent, source, args }) =>
      bySource.set(source, `${bySource.get(source) ?? ""}${t} ${agent} ${JSON.stringify(args)};`);
    const startBeside = async (_, setup) => {
      const shared = { ...setup, input: new RuleInput(inputs.fleet.agents) };
      const active = await startWatchdogs(inputs, shared);
      const probing = await startWatchdogs({ ...inputs, watchdog: probe }, shared);
      return (tick) => {
        const output = active(tick);
        for (const alarm of output.alarms) diagnoses.add(alarm.diagnosis);
        for (const alarm of [...output.alarms, ...probing(tick).alarms]) keep(tick, alarm);
        return output;
      };
    };
    const result = await runOnce(inputs, seed, { shadow: { startBeside } });
    const differs = (trigger) =>
      trigger.sources.some((source) => bySource.has(source)) ||
      trigger.diagnoses.some((diagnosis) => diagnoses.has(diagnosis)) ||
      trigger.copies.some(([rule, copy]) => bySource.get(rule) !== bySource.get(copy));
    runs.push({ run: summarizeRun(result), differing: [...triggers.keys()].filter((one) => differs(triggers[one])) });
  }
  return runs;
}
