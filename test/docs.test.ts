import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, it } from "vitest";
import { PAGES, withReference } from "../scripts/reference.mjs";
import { PACKAGE_ROOT } from "../src/package.js";

const read = (page: string) => readFileSync(join(PACKAGE_ROOT, page), "utf8");
const docs = readdirSync(join(PACKAGE_ROOT, "docs"))
  .filter((file) => file.endsWith(".md"))
  .map((file) => `docs/${file}`);

it.each<string>(PAGES)("has current reference tables in %s (`make docs` writes them)", (page) => {
  expect(read(page)).toBe(withReference(read(page)));
});

it("lists every page in the README", () => {
  expect(docs.filter((page) => !read("README.md").includes(`](${page})`))).toEqual([]);
});

it.each(["README.md", ...docs])("has no broken link in %s", (page) => {
  const targets = [...read(page).matchAll(/\]\((?!https?:|#)([^)#]+)/g)].map(([, target]) => target!);
  expect(targets.filter((target) => !existsSync(join(PACKAGE_ROOT, dirname(page), target)))).toEqual([]);
});
