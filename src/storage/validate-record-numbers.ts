// Checks the numeric fields of a record's events. Scoring would turn any other value into NaN or a wrong figure.
import { z } from "zod";
import type { RecordEvent } from "../protocol/record.js";
import { telemetrySchemas } from "../protocol/telemetry.js";

type Path = string[];

function numericPaths(schema: z.core.$ZodType): Path[] {
  if (schema instanceof z.ZodOptional) return numericPaths(schema.unwrap());
  if (!(schema instanceof z.ZodObject)) return schema instanceof z.ZodNumber ? [[]] : [];
  const fields = Object.entries<z.core.$ZodType>(schema.shape);
  return fields.flatMap(([key, field]) => numericPaths(field).map((path) => [key, ...path]));
}

const TELEMETRY_PATHS = new Map(Object.entries(telemetrySchemas).map(([type, schema]) => [type, numericPaths(schema)]));
const OTHER_PATHS = ["incident", "entry", "from", "to", "since", "tokens", "lag_s"].map((key) => [key]);

/** The first numeric field that holds something else. A full schema check would take longer than reading the record. */
export function findNonNumber(event: RecordEvent): string | undefined {
  for (const path of TELEMETRY_PATHS.get(event.type) ?? OTHER_PATHS) {
    let value: unknown = event;
    for (const key of path) value = (value as Record<string, unknown> | undefined)?.[key];
    if (value !== undefined && typeof value !== "number") return path.join(".");
  }
  const spans = event.type === "loss" ? (event.spans ?? []) : [];
  return spans.flat().every((time) => typeof time === "number") ? undefined : "spans";
}
