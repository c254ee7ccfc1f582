import { execFile } from "node:child_process";
import { writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { pathToFileURL } from "node:url";
import { promisify } from "node:util";
import { expect, it } from "vitest";
import { PACKAGE_ROOT } from "../../src/package.js";
import { describeWithNats } from "../support/nats.js";
import { scratchFolder } from "../support/runs.js";

const exec = promisify(execFile);

async function tarball(folder: string) {
  const { stdout } = await exec("npm", ["pack", "--ignore-scripts", "--pack-destination", folder], {
    cwd: PACKAGE_ROOT,
  });
  return join(folder, stdout.trim().split("\n").at(-1)!);
}

describeWithNats("installed outside the checkout", () => {
  it.each([
    ["npm pack", tarball],
    ["a git URL", async () => `git+${pathToFileURL(PACKAGE_ROOT).href}`],
  ])("from %s, it runs mcp-drop on real JetStream", async (_, source) => {
    const cwd = scratchFolder();
    writeFileSync(join(cwd, "package.json"), "{}");
    await exec("npm", ["install", await source(cwd)], { cwd });
    const env = { ...process.env, PATH: [join(PACKAGE_ROOT, ".tools/bin"), process.env.PATH].join(delimiter) };
    const { stdout } = await exec(join(cwd, "node_modules/.bin/fleet-chaos"), ["run", "mcp-drop"], { cwd, env });
    expect(stdout).toMatch(/^Real: nats-server.*Verdict +PASS/s);
  });
});
