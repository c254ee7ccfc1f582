// JSON Schemas, so that editors complete our files.
import { z } from "zod";
import { faults } from "../faults/index.js";
import { telemetrySchemas } from "../protocol/telemetry.js";
import { NUMBER } from "../text/value-codecs.js";
import { shorthands, unwrap } from "./files/check-schema.js";
import { faultSchema } from "./fault/schema.js";
import { fleetSchema } from "./fleet/schema.js";
import { RECORDED_KEYS, recordedScenarioSchema } from "./scenario/recorded-schema.js";
import { faultEntrySchema, scenarioSchema } from "./scenario/schema.js";
import { BUILT_INS, tripwireSchema, tripwiresField } from "./tripwires/schema.js";
import { watchdogSchema } from "./watchdog/schema.js";

type JsonSchema = Record<string, unknown>;

const DRAFT = "http://json-schema.org/draft-07/schema#";
const NULL = { type: "null" };
const SWITCH = {
  type: ["boolean", "string"],
  pattern: "^([Tt]rue|TRUE|[Ff]alse|FALSE|[Yy]es|YES|[Nn]o|NO|[Oo]n|ON|[Oo]ff|OFF)$",
};
/** A key that is not in its documented spelling. It passes, and is left to `validate`. */
const OTHER_SPELLING = "[A-Z -]";
const EXTENDS = { extends: { type: "string", description: "A built-in's name, or a path from this file" } };

/** By path under schemas/. */
export function jsonSchemas(): Record<string, JsonSchema> {
  const fleet = fileJsonSchema(fleetSchema, true, EXTENDS);
  const { agents } = fleet.properties;
  fleet.properties.agents = { anyOf: [agents, { type: ["array", "string"], items: { type: "string" } }] };
  const scenario = fileJsonSchema(scenarioSchema, false, {});
  scenario.properties.fleet = { ...scenario.properties.fleet, anyOf: [{ type: "string" }, fleet] };
  const files = {
    scenario: withRecordedScenario(scenario),
    fault: fileJsonSchema(faultSchema, false, {}),
    fleet,
    watchdog: fileJsonSchema(watchdogSchema, true, EXTENDS),
  };
  return Object.fromEntries([
    ...Object.entries(files).map(([kind, schema]) => [
      `${kind}.json`,
      { $schema: DRAFT, title: `A fleet-chaos ${kind}`, ...schema },
    ]),
    ...Object.entries(telemetrySchemas).map(([type, schema]) => [
      `telemetry/${type}.json`,
      // As input, which leaves a later release free to add fields.
      { ...z.toJSONSchema(schema, { target: "draft-7", io: "input" }), title: `A fleet-chaos ${type} event` },
    ]),
  ]) as Record<string, JsonSchema>;
}

/** Editors complete the keys of both kinds of scenario, and `history` decides which of them may stand together. */
function withRecordedScenario(simulated: { properties: Record<string, JsonSchema> }): JsonSchema {
  const { properties: recorded } = fileJsonSchema(recordedScenarioSchema, false, {});
  const forbid = (keys: string[]): JsonSchema => Object.fromEntries(keys.map((key) => [key, false]));
  const simulatedKeys = Object.keys(simulated.properties).filter((key) => !(key in recorded));
  return {
    ...simulated,
    properties: { ...simulated.properties, ...Object.fromEntries(RECORDED_KEYS.map((key) => [key, recorded[key]])) },
    if: { required: ["history"] },
    then: { properties: { ...forbid(simulatedKeys), expect: recorded.expect } },
    else: { if: { propertyNames: { not: { pattern: OTHER_SPELLING } } }, then: { properties: forbid(RECORDED_KEYS) } },
  };
}

function fileJsonSchema(
  schema: z.ZodObject,
  inherits: boolean,
  more: JsonSchema,
): { properties: Record<string, JsonSchema> } {
  const object = toJsonSchema(schema, inherits);
  const properties = {
    $schema: { type: "string" },
    version: { enum: [1, "1"] },
    ...more,
    ...(object.properties as object),
  };
  return { ...object, properties } as { properties: Record<string, JsonSchema> };
}

/** Describes the forms that `check` accepts for a schema. Where a file `inherits`, any key may be left out, and null removes an entry. */
function toJsonSchema(wrapped: z.core.$ZodType, inherits: boolean): JsonSchema {
  const schema = unwrap(wrapped);
  const description = z.globalRegistry.get(wrapped)?.description ?? z.globalRegistry.get(schema)?.description;
  const described = (json: JsonSchema): JsonSchema => ({ ...json, ...(description && { description }) });
  if (schema === tripwiresField) {
    const name = { type: "string", examples: BUILT_INS };
    const byName = {
      type: "object",
      additionalProperties: { anyOf: [SWITCH, toJsonSchema(tripwireSchema, true), NULL] },
    };
    return described({ anyOf: [SWITCH, name, { type: "array", items: name }, byName] });
  }
  if (schema === faultEntrySchema.shape.fault) {
    const name = { type: "string", examples: Object.keys(faults) };
    return described({ anyOf: [name, fileJsonSchema(faultSchema, false, {})] });
  }
  if (schema instanceof z.ZodObject) return described(objectJsonSchema(schema, inherits));
  if (schema instanceof z.ZodRecord) {
    return described({
      type: "object",
      additionalProperties: { anyOf: [toJsonSchema(schema.valueType, inherits), NULL] },
    });
  }
  if (schema instanceof z.ZodArray) {
    // A list replaces what it inherits, so its items need all their keys. A single item needs no list.
    const items = toJsonSchema(schema.element, false);
    return described({ anyOf: [{ type: "array", items }, { type: "string" }] });
  }
  const leaf: JsonSchema = z.toJSONSchema(schema, { target: "draft-7", io: "input" });
  delete leaf.$schema;
  // Editors offer `examples` as completions, and still let other spellings pass.
  const examples = z.globalRegistry.get(schema)?.examples;
  return described({ ...leaf, ...otherForms(leaf.type), ...(examples !== undefined && { examples }) });
}

/** `check` converts a scalar to the schema's type, so other YAML types pass too. */
function otherForms(type: unknown): JsonSchema {
  if (type === "boolean") return SWITCH;
  if (type === "number" || type === "integer") return { type: [type, "string"], pattern: NUMBER.source };
  return type === "string" ? { type: ["string", "number", "boolean"] } : {};
}

function objectJsonSchema(schema: z.ZodObject, inherits: boolean): JsonSchema {
  const fields = Object.entries<z.core.$ZodType>(schema.shape);
  const needed = (field: z.core.$ZodType): boolean => !z.safeParse(field, undefined).success;
  const required = inherits ? [] : fields.filter(([, field]) => needed(field)).map(([key]) => key);
  const properties = fields.map(([key, field]) => {
    const { description, ...json } = toJsonSchema(field, inherits);
    const value = needed(field) ? json : { anyOf: [json, NULL] };
    return [key, { ...value, ...(description !== undefined && { description }) }] as const;
  });
  const object = {
    type: "object",
    properties: Object.fromEntries(properties),
    patternProperties: { [OTHER_SPELLING]: {} },
    additionalProperties: false,
    ...(required.length > 0 && { if: { propertyNames: { not: { pattern: OTHER_SPELLING } } }, then: { required } }),
    ...(schema === faultEntrySchema && { allOf: optionsByFault() }),
  };
  const short = fields.find(([key]) => key === shorthands.get(schema)?.key);
  return short ? { anyOf: [object, toJsonSchema(short[1], inherits)] } : object;
}

function optionsByFault(): JsonSchema[] {
  return Object.values(faults).map(({ name, options }) => ({
    if: { properties: { fault: { const: name } }, required: ["fault"] },
    then: { properties: { with: toJsonSchema(options, false) } },
  }));
}
