import type { ToolSpec } from "../../../protocol/inputs.js";
import { withoutMcpServer } from "../../../telemetry/tool-calls/mcp-tool-names.js";

const KINDS: [RegExp, ToolSpec["kind"]][] = [
  [/^(task|agent)$/i, "subagent"],
  [/^(bash|powershell|shell|(run|exec|execute)_?(shell_?)?(bash|command|cmd))$/i, "shell"],
  [/^(notebook)?read(_?file)?$/i, "read"],
  [/^(multi|notebook)?(edit|write)(_?file)?$|^apply_?patch$/i, "edit"],
  [/^(grep|glob|ls)$|search/i, "search"],
];

/** Guesses a tool's kind from its name. */
export function kindOfTool(name: string): ToolSpec["kind"] {
  const shortName = withoutMcpServer(name);
  return KINDS.find(([pattern]) => pattern.test(shortName))?.[1] ?? "other";
}
