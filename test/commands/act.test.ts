import { expect, it } from "vitest";
import { act } from "../../src/commands/act/command.js";

it.each([
  ["mcp-restart cto server=github", "fleet-chaos act cto mcp_restart server=github"],
  ["note logs look fine", "fleet-chaos act all note logs look fine"],
  ["cto MCP_drop", "fleet-chaos act cto diagnose mcp-drop"],
  ["cto restrat", 'did you mean "restart"'],
  ["cto xyzzy", "use diagnose, withdraw, note"],
])("answers `act %s` with what was meant", async (line, meant) => {
  const [agent, action, ...words] = line.split(" ");
  await expect(act(agent, action, words, {}, AbortSignal.abort())).rejects.toThrow(meant);
});
