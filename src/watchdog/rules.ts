import type { Alarm, Tick } from "../protocol/alarm.js";
import type { AgentIdentity, RuleSpec, WatchdogSpec } from "../protocol/inputs.js";
import { compileExpression, type Expression } from "./expression.js";
import { type Signal, signals, type SignalValue } from "./signals/catalogue.js";
import { AgentView } from "./signals/view.js";

interface Rule {
  spec: RuleSpec;
  when: Expression;
  /** The positions of its signals among all that the rules use. */
  inputs: number[];
  args: [string, Expression][];
}

interface RuleState {
  rule: Rule;
  /** Whether one of its signals has changed since it was last worked out. */
  stale: boolean;
  trueSince: number | undefined;
}

interface Watched {
  agent: string;
  view: AgentView;
  values: (SignalValue | undefined)[];
  states: RuleState[];
  /** For each signal, the states of the rules that use it. */
  dependents: RuleState[][];
}

/** The detector that a watchdog file's `rules` make up. A rule is worked out only when its signals change. */
export function startRules(watchdog: WatchdogSpec, agents: readonly AgentIdentity[]): (tick: Tick) => Alarm[] {
  const vocabulary = { signals, params: watchdog.params };
  const names: string[] = [];
  const rules = Object.values(watchdog.rules).map((spec): Rule => {
    const when = compileExpression(spec.when, vocabulary, "boolean");
    const inputs = when.signals.map((name) => (names.includes(name) ? names.indexOf(name) : names.push(name) - 1));
    const args = Object.entries(spec.args).map(([name, source]): Rule["args"][0] => [
      name,
      compileExpression(source, vocabulary),
    ]);
    return { spec, when, inputs, args };
  });
  if (rules.length === 0) return () => [];
  const used = names.map((name) => signals[name] as Signal);

  const views = new Map<string, AgentView>();
  const owners = new Map<string, AgentView>();
  const watched = agents.map(({ name }): Watched => {
    const view = new AgentView(owners);
    views.set(name, view);
    const states = rules.map((rule): RuleState => ({ rule, stale: true, trueSince: undefined }));
    const dependents = used.map((_, position) => states.filter(({ rule }) => rule.inputs.includes(position)));
    return { agent: name, view, values: used.map(() => undefined), states, dependents };
  });

  return ({ t, events }) => {
    for (const event of events) views.get(event.agent)?.observe(event);
    const alarms: Alarm[] = [];
    for (const one of watched) {
      readSignals(one, used, t);
      for (const state of one.states) {
        if (state.stale) state.trueSince = holds(state.rule, one.values) ? (state.trueSince ?? t) : undefined;
        state.stale = false;
        if (state.trueSince !== undefined && t - state.trueSince >= state.rule.spec.for)
          alarms.push(alarmOf(state.rule, one, t));
      }
    }
    return alarms;
  };
}

function readSignals({ view, values, dependents }: Watched, used: Signal[], t: number): void {
  for (let position = 0; position < used.length; position++) {
    const value = used[position]?.read(view, t);
    if (value === values[position]) continue;
    values[position] = value;
    for (const state of dependents[position] ?? []) state.stale = true;
  }
}

/** A rule over an absent signal is false. */
function holds({ when, inputs }: Rule, values: Watched["values"]): boolean {
  const own: SignalValue[] = [];
  for (const position of inputs) {
    const value = values[position];
    if (value === undefined) return false;
    own.push(value);
  }
  return when.evaluate(own) === true;
}

function alarmOf({ spec, when, inputs, args }: Rule, { agent, view, values }: Watched, t: number): Alarm {
  const readings = inputs.map((position, order) => `${when.signals[order]} = ${values[position]}`);
  const alarm: Alarm = { agent, diagnosis: spec.diagnosis, reason: readings.join(", ") || spec.when };
  for (const [name, expression] of args) {
    const own = expression.signals.map((signal) => signals[signal]?.read(view, t));
    if (own.every((value) => value !== undefined)) (alarm.args ??= {})[name] = expression.evaluate(own);
  }
  return alarm;
}
