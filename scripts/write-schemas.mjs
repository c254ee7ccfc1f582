// Writes schemas/ from the built package: npm run build && node scripts/write-schemas.mjs
import { mkdirSync, writeFileSync } from "node:fs";
import { jsonSchemas } from "../dist/config/json-schemas.js";

for (const [name, schema] of Object.entries(jsonSchemas())) {
  const file = new URL(`../schemas/${name}`, import.meta.url);
  mkdirSync(new URL(".", file), { recursive: true });
  writeFileSync(file, `${JSON.stringify(schema, null, 2)}\n`);
}
