import { time } from "../../protocol/shared-schemas.js";
import { logIntervention } from "./common/effects.js";
import { count } from "./common/settings.js";
import { defineDefence } from "./definition.js";

export const mcpSupervisor = defineDefence({
  name: "mcp_supervisor",
  summary:
    "Restarts a server that is down or leaves a call open for `call_timeout`. After so many `restarts` in a `window` its circuit opens, and it leaves that server alone.",
  cost: "slow calls that would have succeeded are cut off.",
  settings: { call_timeout: time(1).prefault("60s"), restarts: count.default(5), window: time(1).prefault("10m") },

  start({ runtime, agent, settings, random }) {
    const { scheduler, spec } = agent.world;
    const { tools } = runtime;
    /** By server: when it was restarted within the window. */
    const restarts = new Map<string, number[]>();
    const restarting = new Set<string>();
    const circuitOpen = new Set<string>();

    function restart(server: string): void {
      if (restarting.has(server)) return;
      const recent = (restarts.get(server) ?? []).filter((t) => scheduler.now - t < settings.window);
      if (recent.length >= settings.restarts) {
        if (!circuitOpen.has(server))
          agent.world.log(agent.name, "error", `Supervisor: the circuit of ${server} is open`);
        circuitOpen.add(server);
        return;
      }
      circuitOpen.delete(server);
      restarts.set(server, [...recent, scheduler.now]);
      restarting.add(server);
      scheduler.after(random.logNormal(spec.remedies.mcp_restart), () => {
        restarting.delete(server);
        if (!runtime.responsive) return;
        // A call that was open fails at once, and the agent moves on before this function returns.
        agent.lifecycle.emit({ kind: "intervention", by: "defence", beginning: true });
        tools.reconnect(server);
        logIntervention(agent, `Supervisor: restarted ${server}`);
      });
    }

    return {
      onHeartbeat() {
        for (const { server, up } of tools.connections.values()) if (!up) restart(server);
        for (const { call, startedAt } of tools.openMcpCalls()) {
          if (scheduler.now - startedAt >= settings.call_timeout) restart(call.tool.server as string);
        }
      },
    };
  },
});
