// Exposes telemetry as Prometheus metrics.
import { Counter, Gauge, Registry } from "prom-client";
import type { Telemetry } from "../../protocol/telemetry.js";
import type { AgentState, DashboardState } from "../dashboard-state.js";

/** What a scrape reads. */
interface ScrapeState {
  monitor: DashboardState;
  t: number;
  phase: string;
}

type Labels = Record<string, string>;
type Sample = [labels: Labels, value: number | undefined];

interface AgentGauge {
  help: string;
  /** A label beside `agent`. */
  label?: string;
  read(agent: AgentState, t: number): number | undefined | Sample[];
}

const mcpConnectionsOf = ({
  status,
}: AgentState): NonNullable<NonNullable<AgentState["status"]>["mcp_status"]>["connections"] =>
  status?.mcp_status?.connections ?? [];

const GAUGES: Record<string, AgentGauge> = {
  heartbeat_age_seconds: {
    help: "Time since the last heartbeat.",
    read: (agent, t) => agent.heartbeat && t - agent.heartbeat.t,
  },
  step_age_seconds: { help: "Time since the last step.", read: (agent, t) => agent.step && t - agent.step.t },
  active: {
    help: "1 if the last heartbeat said active.",
    read: (agent) => Number(agent.heartbeat?.status === "active"),
  },
  open_tasks: { help: "Tasks assigned and not completed.", read: (agent) => agent.tasks.length },
  context_tokens: {
    help: "Tokens in the context.",
    read: (agent) => agent.status?.context_stats.context_current_tokens,
  },
  context_usage_ratio: {
    help: "The share of the context window in use.",
    read: (agent) => agent.status && agent.status.context_stats.context_usage_percent / 100,
  },
  session_compactions: {
    help: "Compactions in this session.",
    read: (agent) => agent.status?.context_stats.compaction_count,
  },
  recent_output_tokens: {
    help: "Output tokens in the last 60 s.",
    read: (agent) => agent.status?.token_rate.tokens_per_minute,
  },
  recent_tool_calls: {
    help: "Tool calls in the last 60 s.",
    read: (agent) => agent.status?.token_rate.tool_calls_per_minute,
  },
  mcp_connected: {
    help: "1 if the MCP server shows as connected.",
    label: "server",
    read: (agent) => mcpConnectionsOf(agent).map(({ server, status }) => [{ server }, Number(status === "connected")]),
  },
  mcp_retries: {
    help: "Retries on the MCP server's connection.",
    label: "server",
    read: (agent) => mcpConnectionsOf(agent).map(({ server, retry_count }) => [{ server }, retry_count]),
  },
  git_ahead_commits: { help: "Commits ahead of main.", read: (agent) => agent.status?.git?.ahead },
  git_behind_commits: { help: "Commits behind main.", read: (agent) => agent.status?.git?.behind },
  inbox_messages: {
    help: "Messages in the inbox, by state.",
    label: "state",
    read: ({ inbox }) =>
      (["pending", "ack_pending", "redelivered", "exhausted"] as const).map((state) => [
        { state },
        inbox?.[`num_${state}`],
      ]),
  },
  inbox_ack_wait_seconds: { help: "The inbox consumer's ack wait.", read: (agent) => agent.inbox?.ack_wait_s },
  pods: {
    help: "Pods of the Deployment, by state.",
    label: "state",
    read: ({ rollout }) => [
      [{ state: "ready" }, rollout?.ready],
      [{ state: "updated" }, rollout?.updated],
      [{ state: "pending" }, rollout?.pods.filter(({ phase }) => phase === "Pending").length],
    ],
  },
};

export interface PrometheusMetrics {
  registry: Registry;
  count(event: Telemetry): void;
}

export function createMetrics(readState: () => ScrapeState): PrometheusMetrics {
  const registry = new Registry();
  const registers = [registry];
  const gauge = (name: string, help: string, labelNames: string[], samples: (now: ScrapeState) => Sample[]): Gauge =>
    new Gauge({
      name,
      help,
      labelNames,
      registers,
      collect(): void {
        this.reset();
        for (const [labels, value] of samples(readState())) if (value !== undefined) this.set(labels, value);
      },
    });
  const counter = (name: string, help: string, ...labels: string[]): Counter =>
    new Counter({ name: `fleet_agent_${name}_total`, help, labelNames: ["agent", ...labels], registers });

  gauge("fleet_clock_seconds", "Simulated time since the start.", [], ({ t }) => [[{}, t]]);
  gauge("fleet_clock_running", "0 in a pause and after the end.", [], ({ phase }) => [
    [{}, Number(phase === "running")],
  ]);
  for (const [name, { help, label, read }] of Object.entries(GAUGES)) {
    gauge(`fleet_agent_${name}`, help, ["agent", ...(label ? [label] : [])], ({ monitor, t }) =>
      monitor.fleet.flatMap((agent) => {
        const reading = read(agent, t);
        const samples: Sample[] = Array.isArray(reading) ? reading : [[{}, reading]];
        return samples.map(([labels, value]): Sample => [{ agent: agent.name, ...labels }, value]);
      }),
    );
  }
  const tokens = counter("output_tokens", "Output tokens of finished turns.");
  const cost = counter("cost_usd", "The cost of finished turns, in US dollars.");
  const calls = counter("tool_results", "Tool calls that returned.", "result");
  const logs = counter("log_lines", "Lines in the log.", "level");
  const tasks = counter("tasks_completed", "Tasks completed.");
  const remedies = counter("remedies", "Control messages answered.", "action", "result");
  // Counters start at zero, because Prometheus sees no increase for the event that creates a series.
  for (const { name: agent } of readState().monitor.fleet) {
    for (const agentCounter of [tokens, cost, tasks]) agentCounter.inc({ agent }, 0);
    for (const result of ["ok", "error"]) calls.inc({ agent, result }, 0);
    for (const level of ["info", "warn", "error"]) logs.inc({ agent, level }, 0);
  }

  return {
    registry,
    count(event): void {
      const { agent } = event;
      if (event.type === "log") logs.inc({ agent, level: event.level });
      if (event.type === "task" && event.status === "completed") tasks.inc({ agent });
      if (event.type === "remedy") remedies.inc({ agent, action: event.action, result: event.result });
      if (event.type !== "step") return;
      if (event.event_type === "tool_result") calls.inc({ agent, result: event.is_error ? "error" : "ok" });
      if (event.event_type !== "turn") return;
      tokens.inc({ agent }, event.output_tokens ?? 0);
      cost.inc({ agent }, event.cost_usd ?? 0);
    },
  };
}
