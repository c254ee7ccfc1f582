import { z } from "zod";
import { spawn, type Routine } from "../sim/coroutine.js";
import { Toolbox } from "../fleet/tools/toolbox.js";
import { choice, durationRange } from "../text/value-codecs.js";
import { canonical } from "../text/names.js";
import { processOf } from "./common/agent-state.js";
import { OverlappingCauses } from "./common/overlap.js";
import { calledMcpTools } from "./common/mcp-tools.js";
import { curesOf, injectFailure } from "./common/failure.js";
import {
  drawStrength,
  drawWording,
  NO_STRENGTH,
  setWording,
  STRENGTH,
  type StrengthOptions,
  WORDING,
  type WordingOptions,
} from "./common/variation.js";
import { type Cause, defineFault, type FaultMode, type FaultTarget } from "./fault.js";

/** `disable_tool` cures it only if that was the server's last tool, so that the connection is needed no more. */
const remedies: Omit<FaultMode, "summary"> = {
  cures: [["mcp_restart"], ["restart"]],
  uncertainCures: ["disable_tool"],
};
const connections = new OverlappingCauses();

/** How long the connection is down before it comes back without its tools. */
const RECONNECT_S = 5;

/** The status says `connected`, and the agent does the server's jobs by slower means. */
function breakServer(target: FaultTarget<WordingOptions & StrengthOptions>, server: string, toolsGone: boolean): Cause {
  const { agent } = target;
  const tools = agent.toolbox.tools.filter(
    (tool) => tool.server !== undefined && [tool.server, "all"].includes(server),
  );
  const strength = toolsGone ? undefined : drawStrength(target);
  const { connections: open } = processOf(agent).tools;
  if (toolsGone) for (const tool of tools) open.get(tool.server as string)?.dropFor(RECONNECT_S);
  const cause = injectFailure(target, {
    scope: toolsGone ? "session" : "connection",
    tools: tools.map(({ name }) => name),
    effect: toolsGone
      ? { error: drawWording(target, "unknown_tool"), kind: "unknown_tool" }
      : { error: drawWording(target, "disconnected"), kind: "disconnected" },
    strikes: strength?.strikes ?? (() => true),
    workedAround: true,
    detail: `${nameOf(server)}: ${toolsGone ? "tools gone" : "calls fail"}${strength?.detail ?? ""}`,
  });
  return toolsGone ? cause : { ...cause, cure: [{ action: "mcp_restart", args: { server } }] };
}

const nameOf = (server: string): string => (server === "all" ? "every MCP server" : server);

export const mcpDrop = defineFault({
  name: "mcp-drop",
  summary: "An MCP server's connection fails during a call, and the heartbeat stays green.",
  scope: "connection",
  options: z.strictObject({
    mode: choice(["reset", "hang", "flap", "one-server", "tools-gone"]).default("reset"),
    server: z.string().default("any").describe("A server's name; `any`, the next one called; or `all`, the wrapper"),
    down: durationRange.default({ min: 15, max: 60 }).describe("In mode `flap`, how long each outage lasts"),
    up: durationRange.default({ min: 20, max: 90 }).describe("In mode `flap`, the time between outages"),
    ...WORDING,
    ...STRENGTH,
  }),
  modes: {
    reset: { summary: "The connection resets, and retries burn tokens.", ...remedies },
    hang: { summary: "Calls never return, and the status stays `connected`.", ...remedies },
    flap: { summary: "The connection comes and goes.", ...remedies, ignores: NO_STRENGTH },
    "one-server": {
      summary: "One server's calls fail while its status stays `connected`, and other work goes on.",
      ...remedies,
    },
    "tools-gone": {
      summary: "The connection comes back, and the session no longer has the server's tools. Other work goes on.",
      cures: curesOf("session"),
      ignores: NO_STRENGTH,
      uncertainCures: ["disable_tool"],
    },
  },
  symptoms: ["mcp.error_streak", "mcp.disconnected", "mcp.oldest_open_s"],
  runbook: [{ action: "mcp_restart" }, { after: "90s", action: "restart" }, { after: "5m", action: "page_human" }],

  missingTool({ server }, toolbox) {
    const servers = calledMcpTools(toolbox).flatMap((tool) => tool.server ?? []);
    if (canonical(server, ["any", "all"]) !== undefined) return servers.length > 0 ? undefined : "an MCP server";
    return canonical(server, servers) === undefined ? `the MCP server "${server}"` : undefined;
  },

  problems({ server, up, down }, fleet) {
    const { servers } = new Toolbox(fleet);
    const problems = [];
    if (canonical(server, [...servers, "any", "all"]) === undefined) {
      const message = `the fleet has no server "${server}": use any, all or one of ${servers.join(", ")}`;
      problems.push({ option: "server", message });
    }
    if (up.min + down.min < 1) problems.push({ option: "up", message: "up and down must last at least 1s together" });
    return problems;
  },

  canInject({ options }, event) {
    const called = event.kind === "call" ? event.call.tool.server : undefined;
    return called !== undefined && canonical(options.server, [called, "any", "all"]) !== undefined;
  },

  inject(target, event) {
    const { agent, options, random } = target;
    const process = processOf(agent);
    const { tools } = process;
    const called = event.kind === "call" ? event.call.tool.server : undefined;
    const server = canonical(options.server, ["all"]) ?? called ?? "";
    const { mode } = options;
    if (mode === "one-server" || mode === "tools-gone") return breakServer(target, server, mode === "tools-gone");
    setWording(target, "disconnected");
    const affected = [...tools.connections.values()].filter(
      (connection) => server === "all" || connection.server === server,
    );
    const drops = affected.map((connection) =>
      connections.add(connection, {
        server: connection.server,
        isPresent: () => agent.process === process && tools.connections.get(connection.server) === connection,
        remove: () => tools.reconnect(connection.server),
      }),
    );
    const remaining = (): typeof drops => drops.filter((drop) => drop.isPresent());
    // Disabling a tool does not free a call that already hangs.
    const inUse = (name: string): boolean =>
      (mode === "hang" && tools.openMcpCalls().some(({ call }) => call.tool.server === name)) ||
      agent.toolbox.tools.some((tool) => tool.server === name && !agent.permissions.disabled.has(tool.name));
    const connect = (works: boolean): void => {
      for (const connection of affected) connection[mode === "hang" ? "responds" : "connected"] = works;
    };

    function* flap(): Routine {
      while (remaining().length > 0) {
        connect(false);
        yield random.between(options.down);
        connect(true);
        yield random.between(options.up);
      }
    }

    const strength = mode === "flap" ? undefined : drawStrength(target);
    connect(false);
    if (mode === "flap") spawn(agent.world.scheduler, flap());

    return {
      detail: `${nameOf(server)}: ${mode}${strength?.detail ?? ""}`,
      takesEffect(next) {
        // Below full strength, the connection holds for some calls and fails at others.
        const isCalled = next.kind === "call" && affected.some((one) => one.server === next.call.tool.server);
        if (isCalled && strength !== undefined) connect(!strength.strikes());
        return true;
      },
      isPresent: () => remaining().some(({ server: name }) => inUse(name)),
      remove: () => remaining().forEach((drop) => drop.remove()),
      cure: [{ action: "mcp_restart", args: { server } }],
    };
  },
});
