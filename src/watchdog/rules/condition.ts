// Evaluates a rule's condition, and works out how long it is sure to stay false, so that it can be skipped until then.
import { TICK_S } from "../../protocol/alarm.js";
import { compileExpression, type Expression } from "./expression.js";
import { signals } from "../signals/index.js";
import type { Signal, SignalValue } from "../signals/signal.js";
import { Dependency } from "../../telemetry/views/change-flags.js";
import type { AgentView } from "../../telemetry/views/agent-view.js";
import type { Variables } from "./to-cel.js";

/** A false condition stays false until one of `dependencies` changes or the time `until` comes. */
export interface WakeUp {
  dependencies: number;
  until: number;
}

/** An expression over an agent's signals. */
export class SignalExpression {
  readonly expression: Expression;
  private readonly signals: Signal[];
  private readonly dependencies: number;
  private readonly values: SignalValue[] = [];
  /** The passing of time alone can never make it true. */
  private readonly staysFalseOverTime: boolean;
  /** Set when it is true once an age passes this limit, so that the earliest such time is known. */
  private readonly limit_s: number | undefined;

  constructor(source: string, params: Variables["params"]) {
    this.expression = compileExpression(source, { signals, params });
    this.signals = this.expression.signals.map((name) => signals[name] as Signal);
    this.dependencies = this.signals.reduce((all: number, { dependencies }) => all | dependencies, Dependency.catchAll);
    const { operator = "", value } = this.expression.comparison ?? {};
    const timeDependence = this.signals[0]?.timeDependence;
    const rises = timeDependence === "age" || timeDependence === "timer";
    this.staysFalseOverTime =
      this.signals.every((signal) => signal.timeDependence === "none") ||
      (rises && operator.startsWith("<")) ||
      (timeDependence === "windowCount" && operator.startsWith(">"));
    this.limit_s = rises && operator.startsWith(">") ? (value as number) : undefined;
  }

  /** Undefined if a signal is absent, which makes the rule false. */
  evaluate(view: AgentView, t: number): unknown {
    const { signals, values } = this;
    for (let position = 0; position < signals.length; position++) {
      const value = (signals[position] as Signal).read(view, t);
      if (value === undefined) return undefined;
      values[position] = value;
    }
    return this.expression.evaluate(values);
  }

  /** If it does not hold, `wakeUp` is set to when it next might. */
  holds(view: AgentView, t: number, wakeUp: WakeUp): boolean {
    const result = this.evaluate(view, t);
    if (result === true) return true;
    wakeUp.dependencies = this.dependencies;
    if (this.limit_s === undefined) {
      wakeUp.until = this.staysFalseOverTime ? Infinity : t;
    } else if (result === undefined) {
      wakeUp.until = Infinity;
    } else {
      // Ages are rounded down, so this one may be almost a second further on.
      wakeUp.until = t + this.limit_s - (this.values[0] as number) - 1;
      // Ordinary events only reset a timer, so none of them can make the condition true sooner.
      if (this.signals[0]?.timeDependence === "timer" && this.limit_s > TICK_S)
        wakeUp.dependencies = Dependency.catchAll;
    }
    return false;
  }
}
