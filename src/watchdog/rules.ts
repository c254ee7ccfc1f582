import type { Alarm, Tick } from "../protocol/alarm.js";
import type { AgentIdentity, RuleSpec, WatchdogSpec } from "../protocol/inputs.js";
import { Formula, type Rest } from "./formula.js";
import { signals } from "./signals/catalogue.js";
import { FleetView } from "./signals/fleet.js";
import { Topic } from "./signals/topics.js";
import { AgentView } from "./signals/view.js";
import { splitAtAnd } from "./translate.js";
import { startTripwires } from "./tripwires.js";

interface Rule {
  spec: RuleSpec;
  /** It holds when all of these do. */
  conditions: Formula[];
  args: [string, Formula][];
}

/** One rule on one agent. It rests for as long as the condition that failed last is sure to stay false. */
class Watch implements Rest {
  topics = 0;
  until = -Infinity;
  private trueSince: number | undefined;

  constructor(readonly rule: Rule) {}

  alarming(view: AgentView, t: number): boolean {
    for (const condition of this.rule.conditions) {
      if (condition.holds(view, t, this)) continue;
      this.trueSince = undefined;
      return false;
    }
    this.until = t;
    this.trueSince ??= t;
    return t - this.trueSince >= this.rule.spec.for;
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
  const fleet = new FleetView();
  const watched = agents.map(({ name }) => {
    return { name, view: new AgentView(fleet), watches: rules.map((rule) => new Watch(rule)) };
  });
  const views = new Map(watched.map(({ name, view }) => [name, view]));

  return ({ t, events }) => {
    for (const event of events) views.get(event.agent)?.observe(event, t);
    const forAll = events.length > 0 ? fleet.changed | Topic.arrival : fleet.changed;
    fleet.changed = 0;
    const alarms: Alarm[] = [];
    for (const { name, view, watches } of watched) {
      const changed = view.changed | forAll;
      view.changed = 0;
      for (const watch of watches) {
        if ((watch.topics & changed) === 0 && t < watch.until) continue;
        if (watch.alarming(view, t)) alarms.push(alarmOf(watch.rule, name, view, t));
      }
    }
    return alarms;
  };
}

/** A study runs one watchdog thousands of times. */
const compiled = new WeakMap<WatchdogSpec, Rule[]>();

function compileRules(watchdog: WatchdogSpec): Rule[] {
  const compile = (source: string): Formula => new Formula(source, watchdog.params);
  const rules =
    compiled.get(watchdog) ??
    Object.values(watchdog.rules).map((spec): Rule => {
      const args = Object.entries(spec.args).map(([name, source]): [string, Formula] => [name, compile(source)]);
      return { spec, conditions: splitAtAnd(spec.when).map(compile), args };
    });
  compiled.set(watchdog, rules);
  return rules;
}

function alarmOf(rule: Rule, agent: string, view: AgentView, t: number): Alarm {
  const names = new Set(rule.conditions.flatMap(({ expression }) => expression.signals));
  const readings = [...names].map((name) => `${name} = ${signals[name]?.read(view, t)}`);
  const alarm: Alarm = { agent, diagnosis: rule.spec.diagnosis, reason: readings.join(", ") || rule.spec.when };
  for (const [name, formula] of rule.args) {
    const value = formula.evaluate(view, t);
    if (value !== undefined) (alarm.args ??= {})[name] = value;
  }
  return alarm;
}
