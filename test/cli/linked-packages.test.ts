import { execFileSync } from "node:child_process";
import { mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, it } from "vitest";
import { PACKAGE_ROOT } from "../../src/package.js";
import { scratchFolder } from "../support/runs.js";

it("loads a linked package from its real place when standard output is a pipe", () => {
  const folder = scratchFolder();
  mkdirSync(join(folder, "real"));
  symlinkSync("real", join(folder, "link"));
  writeFileSync(join(folder, "real/package.mjs"), "console.log(import.meta.url);");
  const output = JSON.stringify(pathToFileURL(join(PACKAGE_ROOT, "dist/cli/output-errors.js")));
  const main = join(folder, "main.mjs");
  writeFileSync(main, `import { watchOutput } from ${output}; watchOutput(); await import("./link/package.mjs");`);
  expect(execFileSync(process.execPath, [main], { encoding: "utf8" })).toContain("/real/package.mjs");
});
