import { spawnSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { PACKAGE_ROOT } from "../../src/package.js";
import { scratchFolder } from "../support/runs.js";

function checkWith(version?: string) {
  const PATH = scratchFolder();
  if (version !== undefined) writeFileSync(join(PATH, "node"), `#!/bin/sh\necho ${version}\n`, { mode: 0o755 });
  return spawnSync("/bin/sh", [join(PACKAGE_ROOT, "scripts/check-node.sh")], { env: { PATH }, encoding: "utf8" });
}

it.each(["v20.19.0", "v20.20.2", "v22.1.0", "v24.16.0", "v100.0.0"])("lets make go on with Node %s", (version) => {
  expect(checkWith(version)).toMatchObject({ status: 0, stderr: "" });
});

it.each([undefined, "v8.17.0", "v18.20.4", "v20.9.0", "v20.18.3"])("stops make on Node %s", (version) => {
  expect(checkWith(version)).toMatchObject({
    status: 1,
    stderr: expect.stringContaining(`needs Node 20.19 or later, and found ${version ?? "none"}.`),
  });
});
