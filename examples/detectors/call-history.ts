// What the three loop detectors share: each agent's latest tool calls, and an alarm while a rule holds over them.
import type { Alarm, Detector } from "fleet-chaos";

/** The most that a rule looks back: a cycle of five calls, five times over. */
const KEPT_CALLS = 25;

export interface Call {
  id: string | undefined;
  /** The tool's name and arguments. */
  request: string;
  /** Absent while the call is open. */
  result?: string;
  failed?: boolean;
}

/** Gets an agent's calls in this session and task, oldest first, and says what loop they end in, if any. */
type Rule = (calls: Call[]) => string | undefined;

export function loopDetector(rule: Rule): Detector {
  const histories = new Map<string, { work: string; calls: Call[]; loop?: string }>();

  return ({ events }) => {
    for (const event of events) {
      if (event.type === "heartbeat" && event.status === "idle") histories.delete(event.agent);
      if (event.type !== "step") continue;
      const work = `${event.session_id} ${event.trace_id}`;
      let history = histories.get(event.agent);
      if (history?.work !== work) histories.set(event.agent, (history = { work, calls: [] }));

      if (event.event_type === "tool_call") {
        history.calls.push({ id: event.call_id, request: JSON.stringify([event.tool_name, event.tool_args]) });
        if (history.calls.length > KEPT_CALLS) history.calls.shift();
      } else if (event.event_type === "tool_result") {
        const call = history.calls.findLast(({ id }) => id === event.call_id);
        if (call !== undefined)
          Object.assign(call, { result: event.tool_result_summary ?? "", failed: event.is_error });
      } else {
        continue;
      }
      history.loop = rule(history.calls);
    }

    const alarms: Alarm[] = [];
    for (const [agent, { loop }] of histories) {
      if (loop !== undefined) alarms.push({ agent, diagnosis: "tool-loop", reason: loop });
    }
    return alarms;
  };
}

export function finished(calls: Call[]): Call[] {
  return calls.filter(({ result }) => result !== undefined);
}

export function sameRequest(a: Call, b: Call): boolean {
  return a.request === b.request;
}

export function sameRequestAndResult(a: Call, b: Call): boolean {
  return a.request === b.request && a.result === b.result;
}

/** Whether the calls end in `length` calls, `times` over. */
export function endsInCycle(calls: Call[], length: number, times: number, same = sameRequest): boolean {
  const tail = calls.slice(-length * times);
  return tail.length === length * times && tail.every((call, i) => same(call, tail[i % length] as Call));
}
