import type { ToolSpec } from "../../../protocol/inputs.js";
import { withoutMcpServer } from "../../../telemetry/tool-calls/mcp-tool-names.js";
import { traitsOf } from "../../../telemetry/tool-calls/tool-traits.js";

const KINDS: [RegExp, ToolSpec["kind"]][] = [
  [/^(notebook)?read(_?file)?$/i, "read"],
  [/^(multi|notebook)?(edit|write)(_?file)?$|^apply_?patch$/i, "edit"],
  [/^(grep|glob|ls)$|search/i, "search"],
];

/** Guesses a tool's kind from its name. */
export function kindOfTool(name: string): ToolSpec["kind"] {
  const shortName = withoutMcpServer(name);
  const { runsSubagent, runsShell } = traitsOf(shortName);
  if (runsSubagent || runsShell) return runsShell ? "shell" : "subagent";
  return KINDS.find(([pattern]) => pattern.test(shortName))?.[1] ?? "other";
}
