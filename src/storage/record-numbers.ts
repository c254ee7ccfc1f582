// Where a record's events hold numbers. Scoring would turn anything else into NaN, or into a wrong figure.
import { z } from "zod";
import type { RecordEvent } from "../protocol/record.js";
import { telemetrySchemas } from "../protocol/telemetry.js";

type Path = string[];

function numbersIn(schema: z.core.$ZodType): Path[] {
  if (schema instanceof z.ZodOptional) return numbersIn(schema.unwrap());
  if (!(schema instanceof z.ZodObject)) return schema instanceof z.ZodNumber ? [[]] : [];
  const fields = Object.entries<z.core.$ZodType>(schema.shape);
  return fields.flatMap(([key, field]) => numbersIn(field).map((path) => [key, ...path]));
}

const IN_TELEMETRY = new Map(Object.entries(telemetrySchemas).map(([type, schema]) => [type, numbersIn(schema)]));
const IN_OTHERS = ["incident", "entry", "from", "to", "since", "tokens", "lag_s"].map((key) => [key]);

/** The first such place that holds something else. Whole schemas would take longer than reading the record does. */
export function notANumberIn(event: RecordEvent): string | undefined {
  for (const path of IN_TELEMETRY.get(event.type) ?? IN_OTHERS) {
    let value: unknown = event;
    for (const key of path) value = (value as Record<string, unknown> | undefined)?.[key];
    if (value !== undefined && typeof value !== "number") return path.join(".");
  }
  const spans = event.type === "loss" ? (event.spans ?? []) : [];
  return spans.flat().every((time) => typeof time === "number") ? undefined : "spans";
}
