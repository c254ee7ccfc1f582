import type { Alarm, Tick } from "../protocol/alarm.js";
import type { AgentIdentity, RuleSpec, WatchdogSpec } from "../protocol/inputs.js";
import { compileExpression, type Expression } from "./expression.js";
import { type Signal, signals, type SignalValue } from "./signals/catalogue.js";
import { AgentView } from "./signals/view.js";
import { splitAtAnd } from "./translate.js";
import { startTripwires } from "./tripwires.js";

interface Formula {
  expression: Expression;
  signals: Signal[];
}

interface Rule {
  spec: RuleSpec;
  /** It holds when all of these do. */
  conditions: Formula[];
  args: [string, Formula][];
}

/** One rule on one agent. While the condition that failed last reads the same values, the rule is still false. */
class Watch {
  private trueSince: number | undefined;
  private failed: Signal[] = [];
  private failedOn: (SignalValue | undefined)[] | undefined;

  constructor(
    readonly rule: Rule,
    readonly agent: string,
    readonly view: AgentView,
  ) {}

  alarming(t: number): boolean {
    if (this.stillFalse(t)) return false;
    for (const condition of this.rule.conditions) {
      const values = read(condition, this.view, t);
      if (evaluate(condition, values) === true) continue;
      this.trueSince = undefined;
      this.failed = condition.signals;
      this.failedOn = values;
      return false;
    }
    this.failedOn = undefined;
    this.trueSince ??= t;
    return t - this.trueSince >= this.rule.spec.for;
  }

  private stillFalse(t: number): boolean {
    const { failed, failedOn, view } = this;
    if (failedOn === undefined) return false;
    for (let position = 0; position < failed.length; position++) {
      if (failed[position]?.read(view, t) !== failedOn[position]) return false;
    }
    return true;
  }
}

/** The detector that a watchdog file's `rules` and `tripwires` make up. */
export function startRules(watchdog: WatchdogSpec, agents: readonly AgentIdentity[]): (tick: Tick) => Alarm[] {
  const rules = startSignalRules(watchdog, agents);
  if (watchdog.tripwires === undefined) return rules;
  const tripwires = startTripwires(watchdog.tripwires, agents);
  return (tick) => rules(tick).concat(tripwires(tick));
}

function startSignalRules(watchdog: WatchdogSpec, agents: readonly AgentIdentity[]): (tick: Tick) => Alarm[] {
  const rules = compileRules(watchdog);
  if (rules.length === 0) return () => [];
  const owners = new Map<string, AgentView>();
  const views = new Map(agents.map(({ name }) => [name, new AgentView(owners)]));
  const watches = [...views].flatMap(([agent, view]) => rules.map((rule) => new Watch(rule, agent, view)));

  return ({ t, events }) => {
    for (const event of events) views.get(event.agent)?.observe(event);
    const alarms: Alarm[] = [];
    for (const watch of watches) if (watch.alarming(t)) alarms.push(alarmOf(watch, t));
    return alarms;
  };
}

/** A study runs one watchdog thousands of times. */
const compiled = new WeakMap<WatchdogSpec, Rule[]>();

function compileRules(watchdog: WatchdogSpec): Rule[] {
  const compile = (source: string): Formula => {
    const expression = compileExpression(source, { signals, params: watchdog.params });
    return { expression, signals: expression.signals.map((name) => signals[name] as Signal) };
  };
  const rules =
    compiled.get(watchdog) ??
    Object.values(watchdog.rules).map((spec): Rule => {
      const args = Object.entries(spec.args).map(([name, source]): [string, Formula] => [name, compile(source)]);
      return { spec, conditions: splitAtAnd(spec.when).map(compile), args };
    });
  compiled.set(watchdog, rules);
  return rules;
}

function read(formula: Formula, view: AgentView, t: number): (SignalValue | undefined)[] {
  return formula.signals.map((signal) => signal.read(view, t));
}

/** Undefined over an absent signal, which makes a rule false. */
function evaluate({ expression }: Formula, values: (SignalValue | undefined)[]): unknown {
  return values.includes(undefined) ? undefined : expression.evaluate(values as SignalValue[]);
}

function alarmOf({ rule, agent, view }: Watch, t: number): Alarm {
  const names = new Set(rule.conditions.flatMap(({ expression }) => expression.signals));
  const readings = [...names].map((name) => `${name} = ${signals[name]?.read(view, t)}`);
  const alarm: Alarm = { agent, diagnosis: rule.spec.diagnosis, reason: readings.join(", ") || rule.spec.when };
  for (const [name, formula] of rule.args) {
    const value = evaluate(formula, read(formula, view, t));
    if (value !== undefined) (alarm.args ??= {})[name] = value;
  }
  return alarm;
}
