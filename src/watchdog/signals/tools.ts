import { mcpServerOf } from "../../protocol/telemetry.js";

/** What a tool's name tells about it. */
export interface ToolTraits {
  name: string;
  server: string | undefined;
  reads: boolean;
  /** It changes a part of a file. */
  patches: boolean;
  /** It replaces the whole of a file. */
  overwrites: boolean;
}

const MOST_TOOLS = 1000;
const known = new Map<string, ToolTraits>();

/** Remembered, since matching each call's name showed in the profile. */
export function traitsOf(name = ""): ToolTraits {
  let traits = known.get(name);
  if (traits !== undefined) return traits;
  traits = {
    name,
    server: mcpServerOf(name),
    reads: /read|grep|glob|search|fetch|^ls$/i.test(name),
    patches: /edit|patch|replace/i.test(name),
    overwrites: /write/i.test(name),
  };
  if (known.size >= MOST_TOOLS) known.clear();
  known.set(name, traits);
  return traits;
}
