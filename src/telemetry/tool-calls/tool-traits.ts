import { LRUCache } from "lru-cache";
import { mcpServerOf } from "./tool-names.js";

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

const cache = new LRUCache<string, ToolTraits>({ max: 1000 });

/** Cached, since every call asks. */
export function traitsOf(name = ""): ToolTraits {
  let traits = cache.get(name);
  if (traits !== undefined) return traits;
  traits = {
    name,
    server: mcpServerOf(name),
    reads: /read|grep|glob|search|fetch|^ls$/i.test(name),
    patches: /edit|patch|replace/i.test(name),
    overwrites: /write/i.test(name),
  };
  cache.set(name, traits);
  return traits;
}
