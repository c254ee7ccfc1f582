// A record holds its fleet as the release that wrote it resolved it, so it lacks the keys of later releases.
import { z } from "zod";
import type { FleetSpec } from "../protocol/inputs.js";
import { isMap } from "./diff.js";
import { unwrap } from "./files/check-schema.js";
import { fleetSchema } from "./fleet/schema.js";

const SECTIONS = ["model", "context", "tools", "look_alikes"] as const;

/** Gives each missing key its schema's default, which leaves the fleet as it was without that key. */
export function addNewKeys(fleet: FleetSpec): void {
  for (const section of SECTIONS) addDefaults(fleetSchema.shape[section], fleet[section]);
}

function addDefaults(wrapped: z.core.$ZodType, value: unknown): void {
  const schema = unwrap(wrapped);
  if (!isMap(value)) return;
  if (schema instanceof z.ZodRecord) for (const entry of Object.values(value)) addDefaults(schema.valueType, entry);
  if (!(schema instanceof z.ZodObject)) return;
  for (const [key, inner] of Object.entries<z.ZodType>(schema.shape)) {
    const fallback = value[key] === undefined ? inner.safeParse(undefined).data : undefined;
    if (fallback !== undefined) value[key] = fallback;
    else addDefaults(inner, value[key]);
  }
}
