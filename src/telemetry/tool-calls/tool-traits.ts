import { LRUCache } from "lru-cache";
import { mcpServerOf } from "./mcp-tool-names.js";

/** What can be inferred from a tool's name. */
export interface ToolTraits {
  name: string;
  server: string | undefined;
  reads: boolean;
  /** The tool changes a part of a file. */
  patches: boolean;
  /** The tool replaces a whole file. */
  overwrites: boolean;
  runsShell: boolean;
  runsSubagent: boolean;
  /** The tool waits for other work, such as a background task. */
  waits: boolean;
}

const cache = new LRUCache<string, ToolTraits>({ max: 1000 });

/** Cached, because it is needed for every call. */
export function traitsOf(name = ""): ToolTraits {
  let traits = cache.get(name);
  if (traits !== undefined) return traits;
  traits = {
    name,
    server: mcpServerOf(name),
    reads: /read|grep|glob|search|fetch|^ls$/i.test(name),
    patches: /edit|patch|replace/i.test(name),
    overwrites: /write/i.test(name),
    runsShell: /^(bash|powershell|shell|(run|exec|execute)_?(shell_?)?(bash|command|cmd))$/i.test(name),
    runsSubagent: /^(task|agent)$/i.test(name),
    waits: /^(TaskOutput|AgentOutputTool|Monitor|Sleep)$/.test(name),
  };
  cache.set(name, traits);
  return traits;
}
