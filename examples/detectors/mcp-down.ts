// A module: it raises `mcp-drop` when a server is disconnected, or leaves a call unanswered for too long.
//   fleet-chaos run mcp-drop --watchdog ./mcp-down.ts
import type { Alarm, StartDetector, Telemetry } from "fleet-chaos";

interface Servers {
  disconnected: string[];
  openCalls: Map<string | undefined, { server: string; since_s: number }>;
}

const start: StartDetector<{ call_limit_s?: number }> = ({ agents, params: { call_limit_s = 180 } }) => {
  const fleet = new Map<string, Servers>(agents.map(({ name }) => [name, { disconnected: [], openCalls: new Map() }]));

  return ({ t, events }) => {
    for (const event of events) {
      const servers = fleet.get(event.agent);
      if (servers !== undefined) follow(servers, event);
    }

    const alarms: Alarm[] = [];
    for (const [agent, { disconnected, openCalls }] of fleet) {
      const hanging = [...openCalls.values()].filter(({ since_s }) => t - since_s > call_limit_s);
      const down = [...new Set([...disconnected, ...hanging.map(({ server }) => server)])];
      if (down.length === 0) continue;
      // Without a server's name, the remedy restarts them all.
      const args = down.length === 1 ? { server: down[0] } : {};
      alarms.push({ agent, diagnosis: "mcp-drop", reason: `No answer from ${down.join(", ")}`, args });
    }
    return alarms;
  };
};
export default start;

function follow(servers: Servers, event: Telemetry): void {
  if (event.type === "status") {
    const connections = event.mcp_status?.connections ?? [];
    servers.disconnected = connections.filter(({ status }) => status === "disconnected").map(({ server }) => server);
  }
  if (event.type !== "step") return;
  const [prefix, server] = event.tool_name?.split("__") ?? [];
  if (event.event_type === "tool_call" && prefix === "mcp" && server !== undefined) {
    servers.openCalls.set(event.call_id, { server, since_s: event.t });
  }
  if (event.event_type === "tool_result") servers.openCalls.delete(event.call_id);
  // A call that a restart cut off gets no result, but the next turn shows that the agent has moved on.
  if (event.event_type === "turn") servers.openCalls.clear();
}
