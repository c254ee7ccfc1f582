// A rule is skipped while none of its dependencies changes. Skipping must never change the alarms.
import fc from "fast-check";
import { expect, it } from "vitest";
import { loadInputs } from "../../src/config/inputs.js";
import type { Tick } from "../../src/protocol/alarm.js";
import type { WatchdogSpec } from "../../src/protocol/inputs.js";
import { compileExpression } from "../../src/watchdog/rules/expression.js";
import { startRules } from "../../src/watchdog/rules/rules.js";
import { signals } from "../../src/watchdog/signals/index.js";
import { FleetView } from "../../src/telemetry/views/fleet-view.js";
import type { SignalValue } from "../../src/watchdog/signals/signal.js";
import type { AgentView } from "../../src/telemetry/views/agent-view.js";
import { deliver, type DeliveryProblems, telemetryOf, FAULT_COMBINATIONS } from "./telemetry.js";

const { watchdog: defaultWatchdog } = loadInputs({ scenario: "healthy" });
const { watchdog: triage } = loadInputs({ scenario: "healthy", watchdog: "triage" });

const agentsIn = (ticks: Tick[]) => [...new Set(ticks.flatMap(({ events }) => events.map(({ agent }) => agent)))];

/** Calls `visit` for every agent at every tick. */
function forEachAgentTick(ticks: Tick[], visit: (agent: string, view: AgentView, t: number) => void) {
  const fleet = new FleetView(agentsIn(ticks).map((name) => ({ name })));
  for (const { t, events } of ticks) {
    fleet.observe(events, t);
    for (const [agent, view] of fleet.agents) visit(agent, view, t);
  }
}

/** The brackets bypass the fast path for plain comparisons, so that CEL evaluates each whole rule. */
function everyRuleAtEveryTick({ rules, params }: WatchdogSpec, ticks: Tick[]) {
  const compiled = Object.values(rules).map((rule) => ({
    rule,
    expression: compileExpression(`(${rule.when})`, { signals, params }),
    since: new Map<string, number>(),
  }));
  const alarms: string[] = [];
  forEachAgentTick(ticks, (agent, view, t) => {
    for (const { rule, expression, since } of compiled) {
      const values = expression.signals.map((name) => signals[name]!.read(view, t));
      if (values.includes(undefined) || expression.evaluate(values as SignalValue[]) !== true) since.delete(agent);
      else if (!since.has(agent)) since.set(agent, t);
      if (t - (since.get(agent) ?? Infinity) >= rule.for) alarms.push(`${t} ${agent} ${rule.diagnosis}`);
    }
  });
  return alarms;
}

function withSkippedEvaluation(watchdog: WatchdogSpec, ticks: Tick[]) {
  const agents = agentsIn(ticks).map((name) => ({ name, role: name }));
  const detect = startRules(watchdog, agents);
  return ticks.flatMap((tick) => detect(tick).map(({ agent, diagnosis }) => `${tick.t} ${agent} ${diagnosis}`));
}

/** For each signal, rules that compare it with values that it really takes. */
function rulesOverAllSignals(ticks: Tick[], picks: number[]): WatchdogSpec {
  const seenValues = new Map(Object.keys(signals).map((name) => [name, new Set<SignalValue>()]));
  forEachAgentTick(ticks, (_, view, t) => {
    for (const [name, values] of seenValues) {
      const value = signals[name]!.read(view, t);
      if (value !== undefined) values.add(value);
    }
  });
  let next = 0;
  const pick = <T>(items: T[]) => items[picks[next++ % picks.length]! % items.length]!;
  const conditions = [...seenValues].flatMap(([name, values]) => {
    if (values.size === 0) return [];
    const operators = signals[name]!.type === "number" ? [pick([">", ">="]), pick(["<", "<=", "==", "!="])] : ["=="];
    return operators.map((operator) => `${name} ${operator} ${JSON.stringify(pick([...values]))}`);
  });
  const joined = Array.from(
    { length: Math.min(10, conditions.length) },
    () => `${pick(conditions)} ${pick(["and", "or"])} ${pick(conditions)}`,
  );
  const rules = [...conditions, ...joined].map((when) => ({ when, diagnosis: when, for: pick([0, 0, 20]), args: {} }));
  return { ...defaultWatchdog, rules: { ...rules } as unknown as WatchdogSpec["rules"] };
}

const share = fc.constantFrom(0, 0, 0.05, 0.5);
const problems: fc.Arbitrary<DeliveryProblems> = fc.record({
  seed: fc.nat(),
  lost: share,
  late: share,
  duplicated: share,
  delay_s: fc.constantFrom(7, 25, 120),
  down: fc.option(fc.record({ from: fc.nat(900), to: fc.nat(1500), ticks: fc.boolean() }), { nil: undefined }),
});
const picks = fc.array(fc.noBias(fc.nat(10_000)), { minLength: 97, maxLength: 97 });

export function skippedEvaluationSuite(numRuns: number, seed: number) {
  it.each(
    FAULT_COMBINATIONS.map((faults, position) => ({ position, names: faults.map(({ fault }) => fault).join(", ") })),
  )("raises the alarms of evaluating every rule at every tick, through $names", async ({ position }) => {
    const sent = await telemetryOf(FAULT_COMBINATIONS[position]!, seed + position + 1);
    const property = fc.property(problems, picks, (problems, picks) => {
      const ticks = deliver(sent, problems);
      for (const watchdog of [defaultWatchdog, triage, rulesOverAllSignals(ticks, picks)]) {
        const [actual, expected] = [withSkippedEvaluation(watchdog, ticks), everyRuleAtEveryTick(watchdog, ticks)];
        const differs = expected.findIndex((alarm, at) => alarm !== actual[at]);
        expect([actual[differs], actual.length]).toEqual([expected[differs], expected.length]);
      }
    });
    fc.assert(property, { seed: seed + position, numRuns, endOnFailure: true });
  });
}
