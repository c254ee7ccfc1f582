import { readFileSync, writeFileSync } from "node:fs";
import { PAGES, withReference } from "./reference.mjs";

for (const page of PAGES) {
  const path = new URL(`../${page}`, import.meta.url);
  writeFileSync(path, withReference(readFileSync(path, "utf8")));
}
